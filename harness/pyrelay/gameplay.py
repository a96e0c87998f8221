"""Who gets which gameplay packet."""
from __future__ import annotations

from collections.abc import Iterable

from .model import MAX_LINE, Client, Packet, Rejected, Scope, Settings
from .sessions import Sessions
from .validation import KNOWN_MEMBERS


def without_unknown(kind: str, packet: Packet) -> Packet:
    known = {name: value for name, value in packet.items() if name in KNOWN_MEMBERS.get(kind, packet)}
    if kind == "npcState":
        known["npcs"] = [without_unknown("npc", npc) for npc in known["npcs"]]
    return known


class Gameplay(Sessions):
    # The latest of each, as forwarded.
    world_state: Packet | None = None
    npc_state: Packet | None = None

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.INTEREST_RADIUS = settings.radius

    # Interest.

    def scope_of(self, located: Packet) -> Scope:
        """Takes a clean transform or NPC entry."""
        worldspace = int(located["worldspaceId"], 16) if located.get("worldspaceId") else None
        if worldspace == 0 and "zero-is-a-worldspace" not in self.switches:
            worldspace = None
        return Scope(int(located["cellId"], 16), worldspace, located["x"], located["y"])

    def same_cell(self, a: Scope, b: Scope) -> bool:
        return a.cell == b.cell

    def same_worldspace(self, a: Scope, b: Scope) -> bool:
        return a.worldspace is not None and a.worldspace == b.worldspace

    def in_range(self, a: Scope, b: Scope) -> bool:
        return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= self.INTEREST_RADIUS ** 2

    def relevant(self, source: Scope | None, recipient: Scope | None) -> bool:
        if source is None or recipient is None:
            return True
        return self.same_cell(source, recipient) or (
            self.same_worldspace(source, recipient) and self.in_range(source, recipient))

    # Forwarding.

    def peers(self, sender: Client) -> list[Client]:
        return [player for player in self.players.values() if player is not sender]

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        """Adds the relay's own members. Nothing of `original` is to be trusted for them."""
        clean["playerId"] = sender.id
        clean["serverTime"] = self.server_time()

    def fits(self, line: bytes) -> bool:
        return len(line) <= MAX_LINE + 1

    def stripped(self, packet: Packet) -> Packet:
        """What is left of a packet that is too long to forward whole (FRM-14)."""
        return without_unknown(packet["type"], packet)

    def forward(self, recipients: Iterable[Client], packet: Packet) -> None:
        line = self.encode(packet)
        if not self.fits(line):
            line = self.encode(self.stripped(packet))
        if self.fits(line):
            for recipient in recipients:
                self.deliver(recipient, packet, line)

    def require_active(self, client: Client, kind: str) -> None:
        """A well-formed gameplay packet activates a pending connection (SES-3, O-10)."""
        if not client.active:
            if kind != "transform" and "only-transform-activates" in self.switches:
                raise Rejected("not active")
            self.activate(client, legacy=True)

    def require_host(self, client: Client, kind: str) -> None:
        if client is not self.host:
            raise Rejected("not the host")

    # Transforms.

    def on_transform(self, client: Client, packet: Packet) -> None:
        clean = self.clean_transform(packet)
        self.require_active(client, "transform")
        self.stamp(client, clean, packet)
        self.move(client, clean, packet)
        self.publish_transform(client, clean)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        vague = client.legacy and "worldspaceId" not in original and "vague-legacy-scope" in self.switches
        client.scope = None if vague else self.scope_of(clean)

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in self.peers(sender) if self.relevant(sender.scope, peer.scope)]

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        sender.transform = clean
        self.forward(self.transform_audience(sender), clean)

    # World state.

    def on_world_state(self, client: Client, packet: Packet) -> None:
        clean = self.clean_world_state(packet)
        self.require_active(client, "worldState")
        self.require_host(client, "worldState")
        self.stamp(client, clean, packet)
        self.publish_world_state(client, clean)

    def world_audience(self, sender: Client) -> list[Client]:
        return self.peers(sender)

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        self.world_state = clean
        self.forward(self.world_audience(sender), clean)

    # NPC snapshots.

    def on_npc_state(self, client: Client, packet: Packet) -> None:
        clean = self.clean_npc_state(packet)
        self.require_active(client, "npcState")
        self.require_host(client, "npcState")
        self.stamp(client, clean, packet)
        self.publish_npc_state(client, clean)

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        self.npc_state = clean
        for peer in self.peers(sender):
            self.send_snapshot(peer, clean)

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        return self.relevant(self.scope_of(npc), recipient.scope)

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        npcs = [npc for npc in snapshot["npcs"] if self.npc_is_relevant(npc, recipient)]
        if npcs or "skip-empty-snapshots" not in self.switches:
            self.forward([recipient], {**snapshot, "npcs": npcs})

    # Combat.

    def on_hit(self, client: Client, packet: Packet) -> None:
        clean = self.clean_hit(packet)
        self.require_active(client, "combatHit")
        if not self.is_new_hit(client, clean):
            raise Rejected("old sequence")
        if "missed-hit-uses-sequence" in self.switches:
            self.record_hit(client, clean)
        target = self.find_target(clean["targetPlayerId"])
        if target is None or not self.may_hit(client, target):
            raise Rejected("no such target in reach")
        self.record_hit(client, clean)
        self.stamp(client, clean, packet)
        self.publish_hit(client, target, clean)

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        if sender.sequence is None:
            return True
        jump: int = hit["sequence"] - sender.sequence
        return jump > 0 and (jump < 2 ** 31 or "big-jump-is-old" not in self.switches)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        sender.sequence = hit["sequence"]

    def find_target(self, player_id: int) -> Client | None:
        return self.players.get(player_id)

    def in_reach(self, sender: Client, target: Client) -> bool:
        if sender.scope is None and "reject-unscoped-hits" in self.switches:
            return False
        return self.relevant(sender.scope, target.scope)

    def may_hit(self, sender: Client, target: Client) -> bool:
        return target is not sender and self.in_reach(sender, target)

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.forward([target], clean)
