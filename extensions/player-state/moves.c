#include "generator/extension_moves.h"

const extension_move player_state_moves[] = {
    {"{\"type\":\"playerState\",\"equippedItems\":[{\"slot\":\"slot%n\",\"formId\":\"0001EED7\"}]}", true},
    {"{\"type\":\"playerState\",\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"00004822\"}]}", true},
    {"{\"type\":\"playerState\",\"equippedItems\":[]}", true},
    {"{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":3,\"eventName\":\"fireSingle\"}]"
     "}",
     true},
    {"{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":1,\"eventName\":"
     "\"meleeattackStart\"}],\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"00004822\"}]}",
     true},
    {"{\"type\":\"playerState\",\"appearance\":{\"scar\":%n,\"isFemale\":true},\"characterName\":\"Nora\"}",
     true},
    {"{\"type\":\"playerState\",\"appearance\":7,\"equippedItems\":[{\"slot\":\"rightHand\",\"formId\":\"\"}]"
     "}",
     false},
    {"{\"type\":\"playerState\",\"actionEvents\":[{\"sequence\":%n,\"type\":4,\"eventName\":"
     "\"meleeattackStart\"}]}",
     false},
    {0}};
