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


def test_the_job_in_the_page_on_stand_ins_runs(tmp_path, torchrun):
    page = (Path(__file__).parents[2] / "docs/stand-ins.md").read_text()
    (tmp_path / "job.py").write_text(
        re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
    )
    done = torchrun(4, "job.py")
    assert done.returncode == 0 and re.search(r"all +3 ", done.stdout), done.stderr
