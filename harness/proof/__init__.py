"""Instruments that measure whether relaycheck's verdict can be trusted."""
