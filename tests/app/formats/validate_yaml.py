"""Prints what a JSON Schema finds wrong with the YAML files of a folder."""

import json
import sys
from pathlib import Path

import jsonschema
import yaml

schema = json.loads(Path(sys.argv[1]).read_text())
jsonschema.Draft7Validator.check_schema(schema)
files = sorted(Path(sys.argv[2]).glob("*.yaml"))
assert files
for file in files:
    document = yaml.safe_load(file.read_text())
    for error in jsonschema.Draft7Validator(schema).iter_errors(document):
        print(file.name, error.message)
