"""Sums the counts that simulators have left in a folder, and prints the share of each block that was exercised.

A point is a branch or a bit of a module. It counts once, however many instances and designs have that module.
"""

import sys
from collections import defaultdict
from pathlib import Path
