"""Tells captures from the other files that share their suffixes."""

import re
from pathlib import Path

PCAP_MAGICS = [bytes.fromhex(magic) for magic in ("a1b2c3d4", "a1b23c4d", "0a0d0d0a")]
HEADER = re.compile(rb'.*"format"\s*:\s*"relaycheck-capture"')
LONGEST_HEADER = 4096


def is_capture(path: Path) -> bool:
    if path.suffix not in (".jsonl", ".cap", ".capture"):
        return path.suffix in (".pcap", ".pcapng")
    try:
        with path.open("rb") as file:
            start = file.read(LONGEST_HEADER)
    except OSError:
        return False
    return bool(HEADER.match(start)) or any(start[:4] in (magic, magic[::-1]) for magic in PCAP_MAGICS)
