"""Who may become active, under --password and --identities."""
from __future__ import annotations

from ..model import Client, Packet, Rejected, Settings
from ..relay import Relay


class GuardedRelay(Relay):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.identities: dict[Client, str] = {}  # of active clients

    def refusal(self, hello: Packet) -> str | None:
        """Returns the code to end the session with, or None if the credentials are good."""
        if self.settings.password is not None and hello.get("password") != self.settings.password:
            return "wrong_password"
        if self.settings.identities:
            identity = hello.get("identity")
            if not isinstance(identity, str) or not identity:
                return "identity_required"
            if identity in self.identities.values():
                return "identity_in_use"
        return None

    def on_hello(self, client: Client, packet: Packet) -> None:
        joining = not client.active  # a later hello changes nothing, whatever it holds (SES-12)
        if joining and (code := self.refusal(packet)):
            self.end_session(client, code)
            raise Rejected("not admitted")
        super().on_hello(client, packet)
        if joining and self.settings.identities and not client.closed:
            self.identities[client] = packet["identity"]

    def activate(self, client: Client, legacy: bool) -> None:
        if legacy and self.settings.password is not None:
            raise Rejected("a hello with the password comes first")
        super().activate(client, legacy)

    def release(self, client: Client) -> None:
        super().release(client)
        self.identities.pop(client, None)
