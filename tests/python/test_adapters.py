"""What all adapters share: versions, and recordings that are empty."""

import sys

import pytest

import tokenyard
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen


class Made(Adapter):
    known_versions = {"other-build": ("1", "1"), "made-up": ("0.6.17", "0.10")}  # noqa: RUF012
    _modules = ("made_up.comm:send",)

    def _taps(self):
        seen = Seen("deepep.layout", Member(0, 1), {}, dict, lambda _: {})
        return [(self._library, "send", lambda given: seen)]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def write(version, module="comm", text="def send(): pass"):
        for name, content in {
            "made_up/__init__.py": "",
            f"made_up/{module}.py": text,
            "made_up-0.dist-info/METADATA": f"Name: made-up\nVersion: {version}\n",
        }.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        monkeypatch.syspath_prepend(tmp_path)

    yield write
    for name in ("made_up", "made_up.comm"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("version", ["0.6.17", "0.9.0.post1", "0.10.3+cu130"])
def test_a_known_version_is_named_in_the_report(install, version):
    install(version)
    assert Made().description == f"made-up {version}"


@pytest.mark.parametrize("version", ["0.6.9", "0.11.0rc1", "1.0"])
def test_another_version_is_told_of(install, version):
    install(version)
    with pytest.warns(UserWarning, match="or made-up 0.6.17 to 0.10"):
        assert Made().description.endswith("which the adapter does not know")


@pytest.mark.parametrize(
    "lack",
    [
        {"module": "moved"},
        {"text": ""},
        {"text": "import its_own_extension"},
    ],
)
def test_a_library_that_is_there_but_cannot_be_used_is_no_skip(install, lack):
    with pytest.raises(tokenyard.Unavailable):
        Made()
    install("0.7", **lack)
    with pytest.raises(tokenyard.InputError, match="made-up 0.7 is installed, but"):
        Made()


def test_a_recording_that_is_empty_says_why(install, tmp_path):
    install("0.7")
    adapter = Made()
    with pytest.warns(UserWarning, match="no call of send"), adapter.record(tmp_path):
        pass
    with (
        pytest.warns(UserWarning, match="none of the 1 calls"),
        adapter.record(tmp_path, calls=[5]),
    ):
        sys.modules["made_up.comm"].send()
