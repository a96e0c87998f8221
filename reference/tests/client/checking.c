/* The expectations of a step: what is applied and what is sent. */
#include "stage.h"

#include <math.h>
#include <string.h>

static bool is_near(const stage *on, coproto_calendar one, coproto_calendar other) {
    return fabs(remainder(one.hour - other.hour, 24)) * 3600 <= on->tolerance &&
           fabs(one.days - other.days) * 86400 <= on->tolerance;
}

static const char *check_calendar(stage *on, const cJSON *listed) {
    coproto_calendar wanted = on->game.calendar;
    if (listed != NULL) {
        wanted = (coproto_calendar){number_at(listed, 0), number_at(listed, 1)};
    } else if (!on->orders.sets_calendar) {
        return NULL;
    }
    if (on->orders.sets_calendar) {
        on->game.calendar = on->orders.calendar;
        if (on->game.frozen) {
            return "the calendar was set during a freeze";
        }
        if (on->game.calendar.hour < 0 || on->game.calendar.hour > 24) {
            return "the calendar was set to no hour of the day";
        }
    }
    return is_near(on, on->game.calendar, wanted) ? NULL : "the game has the wrong calendar";
}

static const char *check_weather(stage *on, const cJSON *listed) {
    uint32_t wanted = listed != NULL ? form_id_of(listed) : on->game.weather;
    if (on->orders.sets_weather) {
        on->game.weather = on->orders.weather;
        if (!on->game.exterior) {
            return "weather was applied indoors";
        }
    }
    return on->game.weather == wanted ? NULL : "the game has the wrong weather";
}

static const char *check_world_state(stage *on, const coproto_record *members, const cJSON *listed) {
    const double *sent = members->value;
    coproto_calendar calendar = {sent[COPROTO_GAME_HOUR], sent[COPROTO_GAME_DAYS_PASSED]};
    coproto_calendar wanted = on->game.calendar;
    uint32_t weather = on->game.exterior ? on->game.weather : 0;
    if (listed != NULL) {
        wanted.hour = cJSON_GetNumberValue(member(listed, "gameHour"));
        wanted.days = cJSON_GetNumberValue(member(listed, "gameDaysPassed"));
        weather = form_id_of(member(listed, "weatherFormId"));
    } else {
        on->heartbeats++;
        if (on->game.frozen && is_near(on, calendar, on->last_sent)) {
            wanted = on->last_sent;
        }
    }
    on->last_sent = calendar;
    double unix_time = STAGE_EPOCH + (double)on->milliseconds / 1000;
    if (!on->is_host) {
        return "a worldState was sent by a client that is not host";
    }
    if ((sent[COPROTO_TIME_SYNC] != 0) != (cJSON_IsTrue(member(listed, "timeSync")) != 0)) {
        return "the worldState has the wrong timeSync";
    }
    if (sent[COPROTO_WEATHER_FORM_ID] != weather ||
        coproto_record_has(members, COPROTO_WEATHER_FORM_ID) != (weather != 0)) {
        return "the worldState has the wrong weather";
    }
    if (sent[COPROTO_CLIENT_TIME] != 0 && fabs(sent[COPROTO_CLIENT_TIME] - unix_time) > 1) {
        return "the worldState has the wrong clientTime";
    }
    return is_near(on, calendar, wanted) ? NULL : "the worldState has the wrong time";
}

static const char *check_packet(stage *on, const coproto_packet *packet, const cJSON *listed) {
    const char *type = listed != NULL ? cJSON_GetStringValue(member(listed, "type")) : "worldState";
    if (!packet->usable || packet->issue_count > 0 || (int)packet->type >= COPROTO_KNOWN_TYPES) {
        return "a malformed packet was sent";
    }
    if (type == NULL || strcmp(type, coproto_type_name(packet->type)) != 0) {
        return "a packet of the wrong type was sent";
    }
    /* The validator has checked all that a hello holds. */
    return packet->type == COPROTO_HELLO ? NULL : check_world_state(on, &packet->members, listed);
}

static const char *check_message(stage *on, const cJSON *listed) {
    if (on->orders.length == 0) {
        return listed == NULL ? NULL : "nothing was sent";
    }
    coproto_packet packet;
    bool has_memory = coproto_validate(on->orders.message, on->orders.length, COPROTO_FROM_CLIENT, &packet);
    const char *problem = has_memory ? check_packet(on, &packet, listed) : "memory ran out";
    coproto_packet_free(&packet);
    return problem;
}

static const char *check_heartbeats(const stage *on, const cJSON *range) {
    bool holds =
        range == NULL || (on->heartbeats >= number_at(range, 0) && on->heartbeats <= number_at(range, 1));
    return holds ? NULL : "too few or too many heartbeats were sent";
}

const char *check_frame(stage *on, const cJSON *step) {
    const char *problem = check_calendar(on, member(step, "calendar"));
    problem = problem != NULL ? problem : check_weather(on, member(step, "weather"));
    problem = problem != NULL ? problem : check_message(on, member(step, "send"));
    return problem != NULL ? problem : check_heartbeats(on, member(step, "heartbeats"));
}
