/* A client and its make-believe game, as a vector's steps drive them. docs/clients.md has the format. */
#ifndef TESTS_CLIENT_STAGE_H
#define TESTS_CLIENT_STAGE_H

#include <cjson/cJSON.h>
#include <coproto/client.h>

#define STAGE_EPOCH 1780000000.0

typedef struct {
    coproto_client client;
    coproto_game game;
    double tolerance;     /* in game seconds */
    int64_t milliseconds; /* of the latest frame */
    bool is_host;         /* as the vector says, not as the client does */
    int heartbeats;       /* since the last step */
    coproto_calendar last_sent;
    coproto_client_orders orders; /* of the latest frame */
} stage;

/* Each returns what went wrong, or NULL. */

/* Plays the frames up to a step, and the step's own. */
const char *play_step(stage *on, const cJSON *step);
/* Carries out the latest frame's orders, and compares them with its step, which is NULL between steps. */
const char *check_frame(stage *on, const cJSON *step);

static inline const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* NaN where there is no such number. */
static inline double number_at(const cJSON *list, int index) {
    return cJSON_GetNumberValue(cJSON_GetArrayItem(list, index));
}

/* 0 for an empty or absent one. */
uint32_t form_id_of(const cJSON *text);

#endif
