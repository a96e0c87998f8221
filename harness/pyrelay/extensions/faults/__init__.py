"""Deliberate bugs in the extensions, each a mistake that a real author could make and each breaking a MUST.

They show only under a profile that names the extension, so they are kept apart from `pyrelay.faults`.
To add one, subclass the extension's layer in its module here, decorate it with `registry.extension_fault`,
and tell the mistake in its docstring.
"""
from . import cell_authority, checked_combat, game_client, movement_correction, player_state  # noqa: F401
from .registry import EXTENSION_FAULTS, ExtensionFault

__all__ = ["EXTENSION_FAULTS", "ExtensionFault"]
