"""The manual's Python, which checks itself."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCKS = [block for page in PAGES for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]
# A block that does not start with `import` goes on from the one before it, as in a notebook.
SCRIPTS = re.split(r"\0(?=import )", "\0".join(BLOCKS))


@pytest.mark.parametrize("number", range(len(SCRIPTS)))
def test_a_script_runs(number, tmp_path):
    script = SCRIPTS[number].replace("\0", "")
    assert script and subprocess.run([sys.executable, "-c", script], check=False, cwd=tmp_path).returncode == 0
