#include "generator/extension_moves.h"

const extension_move cell_authority_moves[] = {
    {"{\"type\":\"npcState\",\"npcs\":[{\"sourceFormId\":\"000A0001\",%p}]}", true},
    {"{\"type\":\"npcState\",\"npcs\":[{\"sourceFormId\":\"000A0001\",%p},{\"sourceFormId\":\"000A0002\",%f}]"
     "}",
     true},
    {"{\"type\":\"npcState\",\"npcs\":[{\"sourceFormId\":\"000A0001\",%p}],\"authorityEpoch\":1}", false},
    {"{\"type\":\"npcState\",\"npcs\":[{\"sourceFormId\":\"000A0001\",%p}],\"authorityEpoch\":2}", false},
    {"{\"type\":\"npcState\",\"npcs\":[{\"sourceFormId\":\"000A0001\",%p}],\"authorityEpoch\":3}", false},
    {"{\"type\":\"npcState\",\"npcs\":[{\"sourceFormId\":\"000A0001\",%p},{\"sourceFormId\":\"000A0003\","
     "\"cellId\":\"00000BAD\",\"x\":0,\"y\":0,\"z\":%n,\"angleZ\":0}]}",
     false},
    {0}};
