"""Prints docs/keys.md from the program's schemas. Usage: python3 scripts/keys_page.py PROGRAM"""

import json
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]

INTRODUCTION = """# Keys

Every key of a [scenario](scenarios.md), a [model](models.md) and a [topology](topologies.md). A required key may come from the
file's `base`, and one in an optional section is required only there. `scripts/keys_page.py` writes this page from the keys' declarations.
"""


def value_text(schema: Schema) -> str:
    if "anyOf" in schema:
        forms = schema["anyOf"]
        if {"type": "string"} in forms:
            return "a name or a path"
        return "; ".join(dict.fromkeys(map(value_text, forms)))
    if "enum" in schema:
        return ", ".join(f"`{name}`" for name in schema["enum"])
    if "minimum" in schema:
        return f"{schema['minimum']:,} to {schema['maximum']:,}"
    words = {"object": "a mapping", "array": "a list", "boolean": "`true`, `false`"}
    return str(schema.get("title") or words.get(schema["type"], "text"))


def rows(schema: Schema, prefix: str = "") -> Iterator[str]:
    keys = schema.get("anyOf", [schema])[0].get("properties", {})
    for name, own in keys.items():
        # A search has every other key again, with no description.
        if "description" in own:
            yield f"| `{prefix}{name}` | {value_text(own)} | {own['description']} |"
            yield from rows(own, f"{prefix}{name}.")


if __name__ == "__main__":
    print(INTRODUCTION, end="")
    for kind in ("scenario", "model", "topology"):
        text = subprocess.check_output([sys.argv[1], "schema", kind])
        print(f"\n## {kind.title()}\n\n| key | value | meaning |\n| --- | --- | --- |")
        print("\n".join(rows(json.loads(text))))
