// A client's packet, checked as a first attempt would check it. It trusts `toString` and `parseInt` too far.
class Rejected extends Error {}

function need(condition) {
  if (!condition) throw new Rejected();
}

function number(value, least, most) {
  need(typeof value === "number" && value >= least && value <= most);
}

function formId(value, least) {
  need(typeof value === "string" && value.length <= 8 && parseInt(value, 16) >= least);
}

function place(holder) {
  for (const name of ["x", "y", "z", "angleZ"]) number(holder?.[name], -1e7, 1e7);
  formId(holder.cellId, 1);
  formId(holder.worldspaceId || "0", 0);
}

// Throws Rejected or SyntaxError for a line that a relay would reject.
function parse(line) {
  const packet = JSON.parse(line.toString());
  switch (packet?.type) {
    case "hello":
      number(packet.protocolVersion, 2, 2);
      break;
    case "transform":
      place(packet);
      break;
    case "npcState":
      need(Array.isArray(packet.npcs) && packet.npcs.length <= 64);
      for (const entry of packet.npcs) {
        place(entry);
        formId(entry.sourceFormId, 1);
      }
      break;
    case "worldState":
      number(packet.gameHour, 0, 24);
      number(packet.gameDaysPassed, 0, 1e7);
      break;
    case "combatHit":
      for (const id of [packet.targetPlayerId, packet.sequence]) need(Number.isInteger(id) && id >= 1 && id < 2 ** 32);
      number(packet.damage, Number.MIN_VALUE, 10000);
      formId(packet.weaponFormId || "0", 0);
      break;
    default:
      need(packet?.type === "keepAlive");
  }
  return packet;
}

module.exports = { parse, Rejected };
