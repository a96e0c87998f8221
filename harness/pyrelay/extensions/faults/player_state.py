"""Bugs in `player-state`."""
from __future__ import annotations

from typing import Any

from ...model import Client, Packet, Settings
from ..player_state import PlayerState
from .registry import extension_fault


@extension_fault("PST-1")
class EquipmentWithActionStaysNear(PlayerState):
    """Routes a packet as a whole: with an action in it, distant players miss its equipment too."""

    def publish_state(self, sender: Client, lasting: Packet, local: Packet, further: Packet) -> None:
        if local:
            lasting, local = {}, {**lasting, **local}
        super().publish_state(sender, lasting, local, further)


@extension_fault("PST-1")
class UndressingIsIgnored(PlayerState):
    """Takes an empty equippedItems for an absent one, so a player who takes all off stays dressed."""

    def keep_state(self, sender: Client, lasting: Packet) -> Packet:
        return super().keep_state(sender, {name: value for name, value in lasting.items() if value != []})


@extension_fault("PST-1")
class ThrottleLosesLastOutfit(PlayerState):
    """Sends a player's equipment at most twice a second, and never sends what came in between."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.quiet_until: dict[Client, float] = {}

    def keep_state(self, sender: Client, lasting: Packet) -> Packet:
        due = super().keep_state(sender, lasting)
        if "equippedItems" in due:
            if self.now < self.quiet_until.get(sender, 0):
                del due["equippedItems"]
            else:
                self.quiet_until[sender] = self.now + 0.5
        return due


@extension_fault("PST-2")
class LegacyJoinerSeesNoEquipment(PlayerState):
    """Sends the others' state from the handler of hello, which a legacy client never reaches."""

    def introduce_peers(self, client: Client) -> None:
        if not client.legacy:
            super().introduce_peers(client)


@extension_fault("PST-2")
class LastPacketIsTheState(PlayerState):
    """Keeps the last packet for newcomers instead of merging, so a later name erases the equipment."""

    def keep_state(self, sender: Client, lasting: Packet) -> Packet:
        if lasting:
            self.characters[sender].latest.clear()
        return super().keep_state(sender, lasting)


@extension_fault("PST-2")
class UnplacedPeersAreLeftOut(PlayerState):
    """Sends a newcomer the state in the loop over last transforms, so not that of a peer with none."""

    def introduce_peers(self, client: Client) -> None:
        for peer in self.peers(client):
            if peer.transform:
                self.send_state([client], peer, self.characters[peer].latest, {})


@extension_fault("PST-3")
class ActionWithEquipmentGoesFar(PlayerState):
    """Routes a packet as a whole: with a lasting member in it, its actions reach everyone."""

    def publish_state(self, sender: Client, lasting: Packet, local: Packet, further: Packet) -> None:
        if lasting:
            lasting, local = {**lasting, **local}, {}
        super().publish_state(sender, lasting, local, further)


@extension_fault("PST-3")
class NewcomerSeesOldAttack(PlayerState):
    """Merges every member into the kept state, so a newcomer is shown each player's last actions."""

    def take_state(self, sender: Client, members: Packet, further: Packet) -> None:
        super().take_state(sender, members, further)
        if "actionEvents" in members:
            self.characters[sender].latest["actionEvents"] = members["actionEvents"]


@extension_fault("PST-3")
class OneActionOfEachType(PlayerState):
    """Collects a packet's actions in a map by type, so of two shots only the later is forwarded."""

    def clean_actions(self, value: Any) -> list[Packet]:
        return list({action["type"]: action for action in super().clean_actions(value)}.values())
