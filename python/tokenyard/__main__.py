"""The `tokenyard` command."""

import os
import signal
import sys
from pathlib import Path

from tokenyard import _core
from tokenyard._code import Loader


def main() -> int:
    words = sys.argv[1:]
    # Python would catch the first, and ignore the second.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    # Only users' code needs Python, and `verify` starts its own program again.
    if "--allow-code" not in words:
        program = str(Path(__file__).with_name("tokenyard"))
        os.execv(program, [program, *words])
    # What that code prints must not get into the result.
    sys.stdout = sys.stderr
    return _core.run_program(words, Loader(is_allowed=False, reports_errors=True))


if __name__ == "__main__":
    sys.exit(main())
