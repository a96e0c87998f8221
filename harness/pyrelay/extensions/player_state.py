"""`player-state`: what lasts (equipment, appearance, name) goes to everyone, and actions to those near."""
from __future__ import annotations

from collections import deque

from ..model import Client, Packet, Rejected, Settings
from ..relay import Relay
from .state_members import ENVELOPE, STATE_MEMBERS, StateMembers


class Character:
    """What an active client has reported."""

    def __init__(self) -> None:
        self.latest: Packet = {}  # the lasting members
        self.held: Packet = {}  # those that `hold-state` has yet to send
        self.recent_actions: deque[Packet] = deque(maxlen=64)


class PlayerState(Relay, StateMembers):
    HOLD_SECONDS = 0.3

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.characters: dict[Client, Character] = {}
        self.handlers["playerState"] = self.on_player_state
        # The members that go to relevant peers alone, and are not kept.
        self.local_members = {"actionEvents"}
        if "names-stay-near" in self.switches:
            self.local_members.add("characterName")
        if "appearance-stays-near" in self.switches:
            self.local_members.add("appearance")

    # Receiving.

    def on_player_state(self, client: Client, packet: Packet) -> None:
        members, further = self.clean_state(packet), self.further_members(packet)
        if not client.active and "player-state-activates" not in self.switches:
            raise Rejected("not active")
        self.require_active(client, "playerState")
        self.take_state(client, members, further)

    def take_state(self, sender: Client, members: Packet, further: Packet) -> None:
        members = self.edited_state(sender, members)
        local = {name: value for name, value in members.items() if name in self.local_members}
        lasting = {name: value for name, value in members.items() if name not in local}
        self.publish_state(sender, self.keep_state(sender, lasting), local, further)

    def edited_state(self, sender: Client, members: Packet) -> Packet:
        members = dict(members)
        if "characterName" in members and "replace-names" in self.switches:
            members["characterName"] = f"Player {sender.id}"
        if "hide-names" in self.switches:
            members.pop("characterName", None)
        if "actionEvents" in members and "drop-repeated-actions" in self.switches:
            members["actionEvents"] = self.unrepeated(self.characters[sender], members["actionEvents"])
        if members.get("actionEvents") == [] and "skip-empty-actions" in self.switches:
            del members["actionEvents"]
        return members

    def unrepeated(self, character: Character, actions: list[Packet]) -> list[Packet]:
        fresh = []
        for action in actions:
            if action not in character.recent_actions:
                character.recent_actions.append(action)
                fresh.append(action)
        return fresh

    def keep_state(self, sender: Client, lasting: Packet) -> Packet:
        """Records lasting members, and returns those that are to be sent now."""
        character = self.characters[sender]
        if "skip-unchanged-state" in self.switches:
            # By repr, because Python takes true and 1 as equal.
            lasting = {name: value for name, value in lasting.items()
                       if repr(value) != repr(character.latest.get(name))}
        character.latest.update(lasting)
        if "hold-state" not in self.switches:
            return lasting
        if lasting and not character.held:
            self.call_at(self.now + self.HOLD_SECONDS, lambda: self.send_held_state(sender))
        character.held.update(lasting)
        return {}

    # Sending.

    def send_held_state(self, sender: Client) -> None:
        if character := self.characters.get(sender):
            held, character.held = character.held, {}
            self.publish_state(sender, held, {}, {})

    def publish_state(self, sender: Client, lasting: Packet, local: Packet, further: Packet) -> None:
        near = self.action_audience(sender)
        far = [peer for peer in self.peers(sender) if peer not in near]
        self.send_state(near, sender, {**lasting, **local}, further)
        self.send_state(far, sender, lasting, further)

    def action_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in self.peers(sender) if self.relevant(sender.scope, peer.scope)]

    def send_state(self, recipients: list[Client], sender: Client, members: Packet, further: Packet) -> None:
        if not recipients or not members:
            return
        if "merge-state" in self.switches:
            members = {**self.characters[sender].latest, **members}
        envelope = {"type": "playerState", **further}
        self.stamp(sender, envelope, {})
        for part in self.state_parts(envelope, members):
            self.forward(recipients, {**envelope, **part})

    def state_parts(self, envelope: Packet, members: Packet) -> list[Packet]:
        """Splits what is too long for one line too, so that a large appearance never costs the rest."""
        members, actions = dict(members), []
        if "split-actions" in self.switches and members.get("actionEvents"):
            actions = [{"actionEvents": [action]} for action in members.pop("actionEvents")]
        if "split-state" in self.switches or not self.fits(self.encode({**envelope, **members})):
            return [{name: value} for name, value in members.items()] + actions
        return [members, *actions] if members else actions

    def stripped(self, packet: Packet) -> Packet:
        if packet["type"] != "playerState":
            return super().stripped(packet)
        return {name: value for name, value in packet.items() if name in STATE_MEMBERS + ENVELOPE}

    # Joining and leaving.

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.characters[client] = Character()
        self.introduce_peers(client)  # not in `catch_up`, which a rejected activating packet skips (O-10)

    def introduce_peers(self, client: Client) -> None:
        for peer in self.peers(client):
            self.send_state([client], peer, self.characters[peer].latest, {})

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope
        super().move(client, clean, original)
        if "repeat-state-on-move" in self.switches and old and client.scope and old.cell != client.scope.cell:
            self.introduce_peers(client)

    def release(self, client: Client) -> None:
        self.send_held_state(client)  # while its id is still its own
        self.characters.pop(client, None)
        super().release(client)
