"""Deliberate bugs, each a mistake that a real author could make and each breaking one named rule.

To add one, subclass `Relay` in the module of its topic, decorate it with `registry.fault`, and tell the
mistake in its docstring. Every module here is loaded.
"""
import importlib
import os

from .registry import FAULTS, Fault, Origin, fault

__all__ = ["FAULTS", "Fault", "Origin", "fault"]

for _file in sorted(os.listdir(os.path.dirname(__file__))):
    if _file.endswith(".py") and not _file.startswith(("_", ".")):
        importlib.import_module(f"{__name__}.{_file[:-3]}")
