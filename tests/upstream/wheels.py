"""The libraries' own Python, from their wheels on PyPI."""

import ast
import functools
import inspect
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import types
import zipfile
from pathlib import Path

CACHE = Path(
    os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tokenyard/wheels"
)
BINARY = re.compile(r"\.(so(\.\d+)*|a|cubin|fatbin)$")


@functools.cache
def unpacked(requirement):
    """The folder with the newest wheel that suits, less its binaries. Child processes get the same."""
    variable = "WHEEL_" + re.sub(r"\W", "_", requirement)
    if variable not in os.environ:
        os.environ[variable] = str(_download(requirement))
    return Path(os.environ[variable])


def _download(requirement):
    options = ["--no-deps", "--only-binary=:all:", f"--dest={CACHE}"]
    log = subprocess.check_output(
        [sys.executable, "-m", "pip", "download", *options, requirement], text=True
    )
    wheel = CACHE / Path(re.findall(r"(?:Saved|downloaded) (.+\.whl)", log)[-1]).name
    folder = wheel.with_suffix("")
    if not folder.exists():
        with zipfile.ZipFile(wheel) as archive:
            partial = tempfile.mkdtemp(dir=CACHE)
            archive.extractall(
                partial, [own for own in archive.namelist() if not BINARY.search(own)]
            )
        os.rename(partial, folder)
    return folder


def version(requirement):
    return unpacked(requirement).name.split("-")[1]


def module(name, folder=None, **names):
    """Puts a module with those names in place of one that needs a GPU.

    With a wheel's `folder` it is a package whose `__init__` has not run, and whose modules import.
    """
    made = sys.modules[name] = types.ModuleType(name)
    made.__path__ = [] if folder is None else [str(folder / name.replace(".", "/"))]
    vars(made).update(names)
    parent, _, own = name.rpartition(".")
    if parent in sys.modules:
        setattr(sys.modules[parent], own, made)
    return made


def _parameters(node):
    """Kinds and names in order, and the defaults that are literals."""

    def default(value):
        try:
            return "" if value is None else f"={ast.literal_eval(value)!r}"
        except ValueError:
            return "=..."

    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    return [
        *(
            own.arg + default(value)
            for own, value in zip(positional, defaults, strict=True)
            if own.arg not in ("self", "cls")
        ),
        *(["*"] if arguments.vararg or arguments.kwonlyargs else []),
        *(
            own.arg + default(value)
            for own, value in zip(
                arguments.kwonlyargs, arguments.kw_defaults, strict=True
            )
        ),
        *(["**"] if arguments.kwarg else []),
    ]


def signature_differences(stand_in, source, *, absent=()):
    """How the stand-in's names differ from the public functions and methods of an upstream file.

    `absent` names those that it is documented not to have, as "function", "Class" or "Class.method".
    """
    differences, unused = [], set(absent)

    def compare(owner, body, prefix):
        for node in body:
            if not isinstance(node, ast.FunctionDef | ast.ClassDef):
                continue
            if node.name.startswith("_") and node.name != "__init__":
                continue
            name = prefix + node.name
            ours = inspect.getattr_static(owner, node.name, None)
            if name in absent and ours is None:
                unused.discard(name)
            elif ours is None:
                differences.append(f"{name} is missing")
            elif isinstance(node, ast.ClassDef):
                compare(ours, node.body, name + ".")
            elif not isinstance(ours, property | functools.cached_property):
                text = textwrap.dedent(inspect.getsource(inspect.unwrap(ours)))
                found, wanted = _parameters(ast.parse(text).body[0]), _parameters(node)
                if found != wanted:
                    differences.append(f"{name} takes {found}, and upstream's {wanted}")

    compare(stand_in, ast.parse(Path(source).read_text()).body, "")
    return differences + [f"{name} is wrongly listed as absent" for name in unused]
