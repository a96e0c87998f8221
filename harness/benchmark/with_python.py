"""Usage: with_python.py jsonschema|fastjsonschema SCHEMA FILE. Prints how many lines are valid."""

import importlib
import json
import sys
from pathlib import Path


def main(library_name: str, schema_path: str, path: str) -> None:
    library = importlib.import_module(library_name)
    schema = json.loads(Path(schema_path).read_bytes())
    fast = library_name == "fastjsonschema"
    # One returns the packet or raises a ValueError, and the other returns a boolean.
    passes = library.compile(schema) if fast else library.Draft7Validator(schema).is_valid
    valid = 0
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            try:
                valid += bool(passes(json.loads(line)))
            except ValueError:
                pass
    print(valid)


if __name__ == "__main__":
    main(*sys.argv[1:])
