"""Legal clients that all play at once: they roam, fight, leave and come back, and the host runs the world."""

from __future__ import annotations

import asyncio
import json
import math
import random
import socket
import time
from typing import Any

TICK = 0.05
VISIT_INTERVAL = 0.002
TIME_SCALE = 20
STARTED = time.time()
WORLDSPACE = "0000003C"


class Bot:
    def __init__(self, port: int, address: str, chance: random.Random) -> None:
        self.port, self.address, self.chance = port, address, chance
        self.id = 0
        self.host: int | None = None
        self.ready = self.has_led = False
        self.peers: set[int] = set()
        self.sequence = 0
        self.x, self.y = chance.uniform(-7000, 7000), chance.uniform(-7000, 7000)
        self.heading = chance.uniform(0, 6.28)
        self.indoors = chance.random() < 0.2

    async def listen(self, reader: asyncio.StreamReader) -> None:
        while (line := await reader.readline()).endswith(b"\n"):
            packet = json.loads(line)
            self.host = packet.get("worldStateHostPlayerId") or self.host
            self.ready |= packet["type"] == "sessionReady"
            if packet["type"] == "welcome":
                self.id = packet["playerId"]
            elif packet["type"] == "transform":
                self.peers.add(packet["playerId"])

    def place(self) -> dict[str, Any]:
        cell = 0xA1 if self.indoors else 0x10000 + (int(self.x // 4096) % 64) * 64 + int(self.y // 4096) % 64
        return {"x": round(self.x, 2), "y": round(self.y, 2), "z": round(self.chance.uniform(0, 99), 2),
                "angleZ": round(self.heading, 3), "cellId": f"{cell:08X}",
                "worldspaceId": "" if self.indoors else WORLDSPACE}

    def act(self, tick: int) -> list[dict[str, Any]]:
        self.indoors ^= self.chance.random() < 0.005
        self.x += 30 * math.cos(self.heading)
        self.y += 30 * math.sin(self.heading)
        packets = [{"type": "transform", **self.place(), "aimPitch": 0.25, "clientTime": time.time()}]
        if self.peers and self.chance.random() < 0.1:
            self.sequence += 1
            packets.append({"type": "combatHit", "targetPlayerId": self.chance.choice(sorted(self.peers)),
                            "sequence": self.sequence, "damage": 9})
        if self.host == self.id and (tick % 10 == 0 or not self.has_led):
            days = (time.time() - STARTED) * TIME_SCALE / 86400
            packets.append({"type": "worldState", "gameHour": days % 1 * 24, "gameDaysPassed": days,
                            "weatherFormId": "" if self.indoors else "0002B52A",
                            "timeSync": not self.has_led})
            self.has_led = True
            packets.append({"type": "npcState", "npcs": [{"sourceFormId": "000A0001", **self.place()}]})
        return packets

    async def play(self, seconds: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port, local_addr=(self.address, 0))
        listening = asyncio.create_task(self.listen(reader))
        writer.write(b'{"type":"hello","protocolVersion":2}\n')
        for tick in range(int(seconds / TICK)):
            await asyncio.sleep(TICK)
            if self.ready and not listening.done():
                writer.write(b"".join(json.dumps(packet).encode() + b"\n" for packet in self.act(tick)))
        writer.close()
        await asyncio.gather(listening, writer.wait_closed(), return_exceptions=True)


async def evening(port: int, bots: int, seconds: float, seed: int) -> None:
    """The first bot, which is host, and every fifth after it leave halfway and come back."""
    async def visit(number: int) -> None:
        chance = random.Random(seed * 1000 + number)
        await asyncio.sleep(chance.uniform(0.1, 0.3) if number else 0)
        visits = 1 if number % 5 else 2
        for _ in range(visits):
            await Bot(port, f"127.0.7.{number + 1}", chance).play(seconds / visits)
            await asyncio.sleep(0.1)

    await asyncio.gather(*(visit(number) for number in range(bots)))


def play(port: int, bots: int = 16, seconds: float = 8, seed: int = 1) -> None:
    asyncio.run(evening(port, bots, seconds, seed))


def visit_briefly(port: int, visits: int) -> None:
    """One client after another joins, from an address of its own, and leaves."""
    for number in range(visits):
        address = f"127.9.{number // 250}.{number % 250 + 1}"
        with socket.create_connection(("127.0.0.1", port), 5,
                                      (address, 0)) as client, client.makefile("rb") as lines:
            client.sendall(b'{"type":"hello","protocolVersion":2}\n')
            while b"sessionReady" not in (line := lines.readline()) and line:
                pass
            client.shutdown(socket.SHUT_WR)
            lines.read()
        time.sleep(VISIT_INTERVAL)
