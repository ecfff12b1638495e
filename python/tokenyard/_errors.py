import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Bad usage, a malformed file or an invalid input. The message has the place and the cause."""

    __module__ = "tokenyard"


class Unavailable(RuntimeError):
    """What was asked for cannot run on this machine or in this build."""

    __module__ = "tokenyard"


class BackendError(Exception):
    """Fails a case of `verify`."""


@contextmanager
def reported(kind: type[Exception] = BackendError, start: str = "") -> Iterator[None]:
    """Turns what a backend raises into one short line, which ends with where it came from."""
    try:
        yield
    except (InputError, Unavailable):
        raise
    except (Exception, SystemExit) as error:  # noqa: BLE001
        frames = [
            f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}"
            for frame in reversed(traceback.extract_tb(error.__traceback__))
            if not _is_plumbing(Path(frame.filename))
        ]
        place = f" (at {', from '.join(frames[:4])})" if frames else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise kind(f"{start}{cause[:400]}{place}") from None


def _is_plumbing(file: Path) -> bool:
    is_ours = file.parent == Path(__file__).parent
    return is_ours or file.name == "contextlib.py" or file.name.startswith("<")
