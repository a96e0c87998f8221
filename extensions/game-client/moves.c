#include "generator/extension_moves.h"

const extension_move game_client_moves[] = {
    {"{\"type\":\"transform\",%p,\"movementSpeed\":%n.5,\"isMoving\":true,\"isSneaking\":false,"
     "\"weaponDrawn\":true}",
     false},
    {"{\"type\":\"transform\",%p,\"movementSpeed\":370.5,\"isSprinting\":true,\"isJumping\":true,"
     "\"isCrouching\":false}",
     true},
    {"{\"type\":\"transform\",%p,\"characterName\":\"Nate\",\"appearance\":{\"scar\":%n},\"equippedItems\":[{"
     "\"slot\":\"rightHand\",\"formId\":\"00004822\"}]}",
     true},
    {"{\"type\":\"transform\",%p,\"actionEvents\":[{\"sequence\":%n,\"type\":3,\"eventName\":\"fireSingle\"}]"
     "}",
     true},
    {0}};
