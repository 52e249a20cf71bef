"""Runs a worker's script with Vaak importable, but none of the packages that lie beside Vaak."""

import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def main() -> None:
    spec = spec_from_file_location("vaak", Path(__file__).parents[3] / "__init__.py")
    assert spec and spec.loader
    sys.modules["vaak"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["vaak"])
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
