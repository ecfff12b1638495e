class InputError(ValueError):
    """Bad usage, a malformed file or an invalid input. The message has the place and the cause."""

    __module__ = "tokenyard"


class Unavailable(RuntimeError):
    """What was asked for cannot run on this machine or in this build."""

    __module__ = "tokenyard"
