import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/routing.md"])
def test_the_python_in_the_manual_runs(page, tmp_path):
    blocks = re.findall(
        r"```python\n(.*?)```",
        (Path(__file__).parents[2] / page).read_text(),
        re.DOTALL,
    )
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)
