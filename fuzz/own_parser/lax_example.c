/* A parser as one first writes it with cJSON. It is lax on purpose, to give the fuzzer something to find. */
#include "own_parser.h"

#include <cjson/cJSON.h>
#include <string.h>

static bool has_numbers(const cJSON *packet, const char *first, const char *second) {
    return cJSON_IsNumber(cJSON_GetObjectItem(packet, first)) &&
           cJSON_IsNumber(cJSON_GetObjectItem(packet, second));
}

static bool is_valid(const cJSON *packet, const char *type) {
    if (strcmp(type, "transform") == 0) {
        return has_numbers(packet, "x", "y") && has_numbers(packet, "z", "angleZ") &&
               cJSON_IsString(cJSON_GetObjectItem(packet, "cellId"));
    }
    if (strcmp(type, "worldState") == 0) {
        return has_numbers(packet, "gameHour", "gameDaysPassed");
    }
    if (strcmp(type, "combatHit") == 0) {
        return has_numbers(packet, "targetPlayerId", "sequence") &&
               cJSON_IsNumber(cJSON_GetObjectItem(packet, "damage"));
    }
    if (strcmp(type, "npcState") == 0) {
        return cJSON_IsArray(cJSON_GetObjectItem(packet, "npcs"));
    }
    return strcmp(type, "hello") == 0 || strcmp(type, "keepAlive") == 0;
}

bool own_parser_accepts(const char *line, size_t length) {
    cJSON *packet = cJSON_ParseWithLength(line, length);
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(packet, "type"));
    bool accepted = type != NULL && is_valid(packet, type);
    cJSON_Delete(packet);
    return accepted;
}
