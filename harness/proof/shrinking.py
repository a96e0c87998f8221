"""Captures of 16 bots on faulty relays, shrunk to scripts. They are taken with tcpdump, which needs root."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

from proof.captures import FAULTY, capture
from proof.suite import python_relay, python_relay_command, relaycheck
from proof.trials import Trial

MOST_STEPS = 15
FAULTS = [*FAULTY, "sequence-may-not-skip", "judged-by-previous-scope", "scope-updates-on-cell-change",
          "seen-peer-gets-wider-radius"]
NO_STEPS = ("title", "rules", "fresh", "together", "end")


def try_shrinking(fault: str) -> Trial:
    faulty = python_relay("--fault", fault)
    with tempfile.TemporaryDirectory() as folder:
        path, script = Path(folder, "bots.pcap"), Path(folder, "bug.session")
        capture(python_relay_command("--fault", fault), path)
        began = time.monotonic()
        shrunk = relaycheck("replay", [str(path), *faulty, "--redact", "--shrink", str(script)])
        seconds = time.monotonic() - began
        if not script.exists():
            return Trial(fault, "no script was written", "", shrunk)
        steps = sum(line.split()[0] not in NO_STEPS for line in script.read_text().splitlines()
                    if line.strip())
        remark = f"{steps} steps for {' '.join(sorted(shrunk.rules()))}, in {seconds:.0f} s"
        on_faulty = relaycheck("run", [str(script), *faulty])
        on_legal = relaycheck("run", [str(script), "--strict", *python_relay("--switch", "scattered-ids")])
    if on_faulty.status != 1:
        return Trial(fault, "the script passes on the faulty relay", remark, on_faulty)
    return Trial(fault, "the script does not pass on a legal relay" if on_legal.status != 0
                 else "the script is too long" if steps > MOST_STEPS else None, remark, on_legal)
