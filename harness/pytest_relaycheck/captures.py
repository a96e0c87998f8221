"""Tells captures from the other files that share their suffixes."""

import gzip
import re
import zlib
from pathlib import Path

PCAP_MAGICS = [bytes.fromhex(magic) for magic in ("a1b2c3d4", "a1b23c4d", "a1b2cd34", "0a0d0d0a")]
HEADER = re.compile(rb'.*"format"\s*:\s*"relaycheck-capture"')
LONGEST_HEADER = 4096


def is_capture(path: Path) -> bool:
    is_packed = path.suffix == ".gz"
    suffix = Path(path.stem).suffix if is_packed else path.suffix
    if suffix not in (".jsonl", ".cap", ".capture"):
        return suffix in (".pcap", ".pcapng")
    try:
        with gzip.open(path) if is_packed else path.open("rb") as file:
            start = file.read(LONGEST_HEADER)
    except (OSError, EOFError, zlib.error):
        return False
    return bool(HEADER.match(start)) or any(start[:4] in (magic, magic[::-1]) for magic in PCAP_MAGICS)
