/* The inputs of a step: the clock, the game's state and the packets received. */
#include "stage.h"

#include <stdlib.h>
#include <string.h>

enum { FRAME_MILLISECONDS = 50 };

uint32_t form_id_of(const cJSON *text) {
    return cJSON_IsString(text) ? (uint32_t)strtoul(text->valuestring, NULL, 16) : 0;
}

/* A misspelt expectation would otherwise pass in silence. */
static bool has_only(const cJSON *object, const char *const *names) {
    int known = 0;
    for (; *names != NULL; names++) {
        known += member(object, *names) != NULL;
    }
    return known == cJSON_GetArraySize(object);
}

static bool is_step(const cJSON *step) {
    static const char *const STEP[] = {"at",       "game",    "receive",    "host", "send",
                                       "calendar", "weather", "heartbeats", NULL};
    static const char *const GAME[] = {"hour", "days", "weather", "frozen", "exterior", NULL};
    return cJSON_IsNumber(member(step, "at")) && has_only(step, STEP) && has_only(member(step, "game"), GAME);
}

static void run_clock(stage *on, int64_t until) {
    double hours = (double)(until - on->milliseconds) / 1000 * 20 / 3600;
    coproto_calendar *calendar = &on->game.calendar;
    on->milliseconds = until;
    if (!on->game.frozen) {
        calendar->hour += calendar->hour + hours < 24 ? hours : hours - 24;
        calendar->days += hours / 24;
    }
}

static void change_game(coproto_game *game, const cJSON *changes) {
    const cJSON *change = NULL;
    cJSON_ArrayForEach(change, changes) {
        if (strcmp(change->string, "hour") == 0) {
            game->calendar.hour = change->valuedouble;
        } else if (strcmp(change->string, "days") == 0) {
            game->calendar.days = change->valuedouble;
        } else if (strcmp(change->string, "weather") == 0) {
            game->weather = form_id_of(change);
        } else if (strcmp(change->string, "frozen") == 0) {
            game->frozen = cJSON_IsTrue(change);
        } else {
            game->exterior = cJSON_IsTrue(change);
        }
    }
}

static bool deliver(coproto_client *client, const cJSON *packet) {
    char *printed = cJSON_PrintUnformatted(packet);
    const char *line = cJSON_IsString(packet) ? packet->valuestring : printed;
    bool delivered = line != NULL && coproto_client_receive(client, line, strlen(line));
    cJSON_free(printed);
    return delivered;
}

static const char *play_frame(stage *on, int64_t at, const cJSON *step) {
    run_clock(on, at);
    change_game(&on->game, member(step, "game"));
    const cJSON *packet = NULL;
    const cJSON *packets = member(step, "receive");
    cJSON_ArrayForEach(packet, packets) {
        if (!deliver(&on->client, packet)) {
            return "memory ran out";
        }
    }
    if (member(step, "host") != NULL) {
        on->is_host = cJSON_IsTrue(member(step, "host"));
    }
    on->orders = coproto_client_update(&on->client, &on->game, at * COPROTO_MILLISECOND);
    return check_frame(on, step);
}

static int64_t next_frame(const stage *on) {
    return (on->milliseconds / FRAME_MILLISECONDS + 1) * FRAME_MILLISECONDS;
}

const char *play_step(stage *on, const cJSON *step) {
    if (!is_step(step) || member(step, "at")->valueint < on->milliseconds) {
        return "the step has an unknown member, or its 'at' is missing or goes back";
    }
    int64_t at = member(step, "at")->valueint;
    on->heartbeats = 0;
    while (next_frame(on) < at) {
        const char *problem = play_frame(on, next_frame(on), NULL);
        if (problem != NULL) {
            return problem;
        }
    }
    return play_frame(on, at, step);
}
