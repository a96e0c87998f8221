#include "generator/extension_moves.h"

const extension_move checked_combat_moves[] = {
    {"{\"type\":\"playerState\",\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"00004822\"}]}\n"
     "{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":3,\"eventName\":\"fireSingle\"}]}\n"
     "{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n,\"damage\":90,\"attackSequence\":%n,\"weaponFormId\":\"00004822\"}", true},
    {"{\"type\":\"playerState\",\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"00004822\"}]}\n"
     "{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":1,\"eventName\":\"meleeattackStart\"}]}\n"
     "{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n,\"damage\":10,\"attackSequence\":%n,\"weaponFormId\":\"00004822\"}\n"
     "{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n0,\"damage\":10,\"attackSequence\":%n,\"weaponFormId\":\"00004822\"}", true},
    {"{\"type\":\"playerState\",\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"\"}]}\n"
     "{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":2,\"eventName\":\"meleeattackStart\"}]}\n"
     "{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n,\"damage\":10,\"attackSequence\":%n}", true},
    {"{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":1,\"eventName\":\"meleeattackStart\"}]}\n"
     "{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n,\"damage\":10,\"attackSequence\":%n,\"weaponFormId\":\"00004822\"}", true},
    {"{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":2,\"eventName\":\"meleeattackStart\"}]}\n"
     "{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n,\"damage\":10,\"attackSequence\":%n}", true},
    {"{\"type\":\"playerState\",\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"00004822\"}]}\n"
     "{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":3,\"eventName\":\"fireSingle\"}]}\n"
     "{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n,\"damage\":10,\"attackSequence\":%n,\"weaponFormId\":\"00004823\"}", true},
    {"{\"type\":\"combatHit\",\"targetPlayerId\":%t,\"sequence\":%n,\"damage\":10,\"attackSequence\":%n,\"weaponFormId\":\"00004822\"}", true},
    {0}};
