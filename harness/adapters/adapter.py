"""Lets `relaycheck parser` test a Python parser."""

import sys

from plain_parser import parse

for digits in sys.stdin:
    try:
        parse(bytes.fromhex(digits))
        print("accept", flush=True)
    except ValueError:
        print("reject", flush=True)
