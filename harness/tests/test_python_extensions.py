"""Drives the Python relay's extensions through their main clauses, over loopback sockets."""
import collections
import contextlib
import json
import selectors
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pyrelay.cli import build_relay
from pyrelay.extensions.selection import LAYERS, switches_for
from pyrelay.extensions.switches import EXTENSION_SWITCHES, extension_mix
from pyrelay.model import Settings

WORLD = "0000003C"
SWORD = "0000ABCD"
MELEE, UNARMED, RANGED = 1, 2, 3


def cell(number):
    return f"{number:08X}"


class Player:
    def __init__(self, port):
        self.sock = socket.create_connection(("127.0.0.1", port), timeout=10)
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.lines = self.sock.makefile("rb")
        self.unread = []
        self.hits = 0
        self.id = self.receive()["playerId"]

    def close(self):
        self.lines.close()
        self.sock.close()

    def receive(self):
        return json.loads(self.lines.readline())

    def send(self, kind, **members):
        """Returns once the relay has dealt with the packet, which the answer to a hello shows."""
        for packet in {"type": kind, **members}, {"type": "hello", "protocolVersion": 2}:
            self.sock.sendall(json.dumps(packet).encode() + b"\n")
        self.wait_for("sessionReady")

    def wait_for(self, kind):
        while (packet := self.receive())["type"] != kind:
            self.unread.append(packet)
        return packet

    def got(self, kind, *names):
        """Takes the packets of a type that have come so far; with names, just those members."""
        self.send("keepAlive")
        packets = [packet for packet in self.unread if packet["type"] == kind]
        self.unread = [packet for packet in self.unread if packet["type"] != kind]
        if len(names) == 1:
            return [packet[names[0]] for packet in packets if names[0] in packet]
        return [tuple(packet.get(name) for name in names) for packet in packets] if names else packets

    def move(self, number=1, x=0, z=0, **members):
        self.send("transform", **{"x": x, "y": 0, "z": z, "angleZ": 0, "cellId": cell(number),
                                  "worldspaceId": WORLD, **members})

    def snapshot(self, epoch, *npcs):
        self.send("npcState", npcs=npcs, authorityEpoch=epoch, authorityCellId=cell(1),
                  authorityWorldspaceId=WORLD)

    def act(self, sequence, kind, **members):
        name = "fireSingle" if kind == RANGED else "meleeattackStart"
        self.send("playerState", actionEvents=[{"sequence": sequence, "type": kind, "eventName": name}],
                  **members)

    def hits_with(self, action, target, **members):
        self.hits += 1
        self.send("combatHit", targetPlayerId=target.id, sequence=self.hits, damage=10,
                  attackSequence=action, **members)
        return bool(target.got("combatHit"))


class Server:
    """A relay in a thread. Its clock moves only when `clock` is set, so no test waits."""

    def __init__(self, extensions, switches, cleanup):
        self.clock = 1000.0
        self.cleanup = cleanup
        self.running = True
        extensions = frozenset(extensions)
        switches = switches_for(extensions, frozenset({"ready-on-every-hello", *switches}), None)
        relay = build_relay(Settings(0, idle_timeout=1e6, switches=switches, extensions=extensions))
        relay.RATE = 10_000
        relay.timers.clear()
        type(relay).now = property(lambda _: self.clock, lambda *_: None)
        self.relay = relay
        self.listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        relay.selector.register(self.listener, selectors.EVENT_READ)
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()
        cleanup.callback(self.stop)

    def serve(self):
        while self.running:
            self.relay.turn(self.listener)

    def stop(self):
        self.running = False
        with socket.create_connection(self.listener.getsockname()):  # wakes the loop
            self.thread.join(10)
        for client in self.relay.clients.values():
            client.sock.close()
        self.relay.selector.close()

    def connect(self):
        player = Player(self.listener.getsockname()[1])
        self.cleanup.callback(player.close)
        return player

    def join(self, count):
        players = [self.connect() for _ in range(count)]
        for player in players:
            player.send("keepAlive")
        return players


@pytest.fixture(params=["alone", "together"])
def serve(request):
    """Starts a relay with the named extensions, or with all but those that the test can't have."""
    with contextlib.ExitStack() as cleanup:
        def start(*extensions, switches=(), without=()):
            chosen = extensions if request.param == "alone" else LAYERS.keys() - set(without)
            return Server(chosen, switches, cleanup)
        yield start


def npc(source, number=1, x=0):
    return {"sourceFormId": cell(source), "cellId": cell(number), "worldspaceId": WORLD,
            "x": x, "y": 0, "z": 0, "angleZ": 0, "npcId": 7, "baseFormId": SWORD}


def holding(form_id):
    return [{"slot": "rightHand", "formId": form_id}]


def run_cli(*arguments):
    return subprocess.run([sys.executable, "-c", "from pyrelay.cli import main; main()", *arguments],
                          cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=30)


def test_an_area_passes_to_the_lowest_id_when_its_owner_goes(serve):
    a, b, c = serve("cell-authority").join(3)
    for player in c, b, a:
        player.move()
    members = "authorityPlayerId", "authorityEpoch", "authorityCellId"
    assert b.got("npcAuthority", *members) == [(c.id, 1, cell(1))] * 2
    c.move(2, movementType="teleport")
    assert b.got("npcAuthority", *members) == [(a.id, 2, cell(1)), (c.id, 1, cell(2))]
    c.close()
    b.wait_for("disconnect")
    assert b.got("npcAuthority", *members) == [(0, 2, cell(2))]


def test_only_the_owner_describes_an_area_and_only_the_host_the_world(serve):
    server = serve("cell-authority", switches=["catch-up-npcs", "skip-empty-snapshots"])
    host, owner, neighbour = server.join(3)
    owner.move()
    host.move()
    neighbour.move(2, x=9000)
    host.snapshot(1, npc(1))
    owner.snapshot(2, npc(2))
    owner.snapshot(1, npc(3), npc(4, x=1000), npc(5, number=2))
    owner.send("worldState", gameHour=1, gameDaysPassed=1)
    host.send("worldState", gameHour=2, gameDaysPassed=1)
    assert host.got("npcState", "npcs") == [[npc(3), npc(4, x=1000)]]
    assert neighbour.got("npcState", "npcs") == [[npc(4, x=1000)]]
    assert neighbour.got("worldState", "gameHour") == [2]
    assert server.join(1)[0].got("npcState", "authorityEpoch") == [1]
    owner.move(3, movementType="teleport")
    assert server.join(1)[0].got("npcState") == []


def test_a_move_past_the_allowance_is_corrected(serve):
    server = serve("movement-correction")
    mover, witness = server.join(2)
    mover.move(x=100, movementType="spawn")
    mover.move(x=101, movementType="load")
    mover.move(x=100, z=513)
    mover.move(2, x=102)
    mover.move(x=103, movementType="flying")
    mover.move(x=612)
    server.clock += 20
    mover.move(x=612 + 13_013)
    mover.move(x=612 + 13_012)
    assert witness.got("transform", "x") == [100, 612, 13_624]
    assert mover.got("positionCorrection", "x", "cellId") == [(100, cell(1))] * 3 + [(612, cell(1))]
    assert witness.got("positionCorrection") == []


@pytest.mark.parametrize("kind, gap, limit", [("cell_change", 0.25, 30), ("fast_travel", 1, 12)])
def test_crossings_and_jumps_have_budgets(serve, kind, gap, limit):
    server = serve("movement-correction")
    mover, = server.join(1)

    def accepted(number):
        mover.move(number, movementType=kind)
        return not mover.got("positionCorrection")

    assert accepted(1)
    for number in range(2, limit + 2):
        assert accepted(number) and not accepted(99)
        server.clock += gap
    assert not accepted(99)
    assert accepted(limit) == (kind == "cell_change")  # the way back
    server.clock += 60
    assert accepted(99)


def test_equipment_goes_everywhere_and_actions_stay_near(serve):
    server = serve("player-state")
    sender, near, far = server.join(3)
    sender.move()
    near.move()
    far.move(2, x=50_000)
    sender.act(1, MELEE, equippedItems=holding("abcd"), appearance={"hair": 1}, playerId=99)
    sender.send("playerState", equippedItems=[], appearance="bad", unknown=1)
    sender.send("playerState", equippedItems=holding(SWORD) * 2)
    sender.send("playerState", equippedItems=holding(SWORD), characterName="\u00e9" * 65)
    members = "playerId", "equippedItems", "appearance", "actionEvents"
    assert far.got("playerState", *members) == [(sender.id, holding(SWORD), {"hair": 1}, None),
                                                (sender.id, [], None, None)]
    assert len(near.got("playerState", "actionEvents")) == 1
    assert server.join(1)[0].got("playerState", *members) == [(sender.id, [], {"hair": 1}, None)]


def test_a_hit_needs_an_action_the_weapon_the_range_and_recent_places(serve):
    server = serve("player-state", "checked-combat")
    attacker, target = server.join(2)
    attacker.move()
    target.move(z=384)
    assert not attacker.hits_with(5, target, weaponFormId=SWORD)
    attacker.act(5, MELEE, equippedItems=holding(SWORD))
    attacker.act(4, MELEE)
    assert not attacker.hits_with(4, target, weaponFormId=SWORD)
    assert not attacker.hits_with(5, target, weaponFormId="1")
    assert [attacker.hits_with(5, target, weaponFormId=SWORD) for _ in range(2)] == [True, False]
    attacker.act(6, RANGED)
    assert sum(attacker.hits_with(6, target, weaponFormId=SWORD) for _ in range(17)) == 16
    attacker.act(7, UNARMED, equippedItems=holding(""))
    assert not attacker.hits_with(7, target)
    target.move(z=256)
    assert attacker.hits_with(7, target)
    attacker.act(8, UNARMED)
    server.clock += 3
    assert not attacker.hits_with(8, target)
    server.clock += 3
    attacker.move()
    attacker.act(9, UNARMED)
    assert not attacker.hits_with(9, target)
    target.move()
    attacker.hits -= 1  # the rejected hit left its number unused
    assert attacker.hits_with(9, target)


def test_the_game_gets_a_quiet_handshake_and_its_members(serve):
    server = serve("game-client", switches=["host-to-pending", "extra-packets", "reject-notice"],
                   without=["player-state", "checked-combat"])
    late = server.connect()
    sender, = server.join(1)
    late.sock.sendall(b'junk\n{"type":"hello","protocolVersion":2}\n')
    ready = late.receive()
    assert (ready["type"], ready["playerId"], ready["serverProtocolVersion"]) == ("sessionReady", late.id, 2)
    members = {"movementType": "normal", "movementSpeed": 0, "isSneaking": False, "characterName": "Nora"}
    sender.move(**members)
    assert late.got("transform", *members) == [tuple(members.values())]


def test_a_mix_is_legal_and_only_of_the_named_extensions():
    mixes = [extension_mix(seed, ["player-state"]) for seed in range(60)]
    assert frozenset().union(*mixes) == {name for name, switch in EXTENSION_SWITCHES.items()
                                         if switch.extension == "player-state" and not switch.breaks}
    assert mixes[1] <= extension_mix(1, LAYERS)


def test_each_should_has_a_switch_that_breaks_it():
    kinds = [line.split()[3] for line in run_cli("--list-extensions").stdout.splitlines()]
    assert [kind.removeprefix("breaks-") for kind in kinds if kind != "open"] == [
        "AUT-7", "AUT-8", "MOV-6", "PST-4", "PST-5", "HIT-5"]


@pytest.mark.parametrize("arguments, complaint", [
    (["--extension", "checked-combat"], "needs --extension player-state"),
    (["--extension", "flight"], "no extension is called flight"),
    (["--switch", "cap-damage"], "needs --extension checked-combat"),
])
def test_names_that_do_not_go_together_are_usage_errors(arguments, complaint):
    result = run_cli("--port", "0", *arguments)
    assert result.returncode == 2 and complaint in result.stderr


def test_each_must_has_faults_that_name_its_extensions():
    musts = {"AUT": (6, "cell-authority"), "MOV": (5, "movement-correction"), "PST": (3, "player-state"),
             "HIT": (4, "checked-combat,player-state"), "GAM": (4, "game-client")}
    lines = run_cli("--list-extension-faults").stdout.splitlines()
    counts = collections.Counter(tuple(line.split()[1:]) for line in lines)
    assert set(counts) == {(f"{family}-{number}", extensions) for family, (last, extensions) in musts.items()
                           for number in range(1, last + 1)}
    assert min(counts.values()) >= 2
