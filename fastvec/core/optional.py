"""Libraries that come with an extra."""

import importlib
from types import ModuleType


def optional_module(name: str, extra: str) -> ModuleType:
    """Import the module `name`, or say which `extra` of fastvec installs it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f"this needs {name}, which comes with: pip install 'fastvec[{extra}]'") from error
