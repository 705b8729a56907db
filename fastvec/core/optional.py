"""Libraries that come with an extra."""

import importlib
from typing import Any


def optional_module(name: str, extra: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f"this needs {name}, which comes with: pip install 'fastvec[{extra}]'") from error
