"""The manual's Python, which checks itself."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGES = sorted((Path(__file__).parents[3] / "docs").rglob("*.md"))
BLOCKS = [block for page in PAGES for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]


@pytest.mark.parametrize("number", range(max(len(BLOCKS), 1)))
def test_a_block_runs(number):
    assert subprocess.run([sys.executable, "-c", BLOCKS[number]], check=False).returncode == 0
