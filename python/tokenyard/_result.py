"""An answer: the command's JSON with its fields as attributes, and its report."""

import html
import json
from typing import Any

from tokenyard import _core
from tokenyard._errors import InputError


class Fields(dict[str, Any]):
    """A JSON object, whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(
                f"there is no field {name!r}, out of: {', '.join(self)}"
            )
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Result(Fields):
    """The fields of `--format json`. It prints as the text report, and a notebook shows the page.

    It is false if a capture is wrong, or if no candidate meets the limits.
    """

    def __init__(self, report: _core.Report) -> None:
        super().__init__(json.loads(report.json(), object_hook=Fields))
        self._report = report

    @property
    def ok(self) -> bool:
        return self._report.ok

    def html(self) -> str:
        """The page that `--html` writes."""
        page = self._report.html()
        if page is None:
            raise InputError("this result has no page; print it")
        return page

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self._report.text().rstrip("\n")

    def _repr_html_(self) -> str | None:
        page = self._report.html()
        # In a frame, so that neither page's style or script reaches the other.
        return page and (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}"'
            ' style="width: 100%; height: 760px; border: 0"></iframe>'
        )

    def __reduce__(self) -> tuple[type[Fields], tuple[dict[str, Any]]]:
        """A pickle or a copy has the fields alone, and `ok`."""
        return Fields, ({**self, "ok": self.ok},)
