"""Builds the fuzz targets, and runs them under libFuzzer or AFL++."""
