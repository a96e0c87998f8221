"""The example relay, with faults that only an exploration's tests need."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pyrelay.cli import main  # noqa: E402
from pyrelay.faults import FAULTS  # noqa: E402
from pyrelay.faults.registry import fault  # noqa: E402
from pyrelay.relay import Relay  # noqa: E402


@fault("CMB-1")
class OneHitIsChanged(Relay):
    """Adds to the damage of one hit, once in all its lives."""

    def publish_hit(self, sender, target, clean):
        if 33 < clean["damage"] < 34 and not Path("done").exists():
            Path("done").touch()
            clean = {**clean, "damage": clean["damage"] + 1}
        super().publish_hit(sender, target, clean)


@fault("CMB-5")
class TwoFaults(FAULTS["self-hit-passes"].relay, FAULTS["negative-damage-heals"].relay):
    """Two that have nothing to do with each other."""


main()
