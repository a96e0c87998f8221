#include "coproto/client.h"

#include <math.h>

#define HEARTBEAT COPROTO_SECOND
/* "At once" still has to keep to the packet rate, whatever the frame rate. */
#define LEAST_GAP (25 * COPROTO_MILLISECOND)
#define MOST_DAYS 1e7

void coproto_client_init(coproto_client *client, double epoch) {
    *client = (coproto_client){.epoch = epoch, .sent_at = -COPROTO_NEVER};
}

bool coproto_client_is_host(const coproto_client *client) {
    return client->ready && !client->ended && client->host_id == client->id;
}

double coproto_hours_between(double from, double to) {
    return remainder(to - from, 24);
}

static void store_world(coproto_client *client, const coproto_record *world) {
    client->knows_time = true;
    /* The validator lets an hour pass that is out of range by a rounding error. */
    double hour = fmin(fmax(world->value[COPROTO_GAME_HOUR], 0), 24);
    client->host_calendar = (coproto_calendar){hour, world->value[COPROTO_GAME_DAYS_PASSED]};
    client->owes_calendar |= world->value[COPROTO_TIME_SYNC] != 0;
    /* A host that is indoors says nothing about the weather, so the last one stands. */
    if (world->value[COPROTO_WEATHER_FORM_ID] != 0) {
        client->host_weather = (uint32_t)world->value[COPROTO_WEATHER_FORM_ID];
        client->owes_weather = true;
    }
}

static void take(coproto_client *client, const coproto_packet *packet) {
    const coproto_record *members = &packet->members;
    if (packet->type == COPROTO_WELCOME && client->id == 0) {
        client->id = (uint32_t)members->value[COPROTO_PLAYER_ID];
        client->owes_hello = true;
    }
    if (client->id == 0) {
        return;
    }
    client->ready |= packet->type == COPROTO_SESSION_READY;
    client->ended |= packet->type == COPROTO_SESSION_ENDED;
    if (coproto_record_has(members, COPROTO_HOST_PLAYER_ID)) {
        client->host_id = (uint32_t)members->value[COPROTO_HOST_PLAYER_ID];
    }
    if (packet->type == COPROTO_WORLD_STATE && !client->was_host) {
        store_world(client, members);
    }
}

bool coproto_client_receive(coproto_client *client, const char *message, size_t length) {
    coproto_packet packet;
    bool has_memory = coproto_validate(message, length, COPROTO_FROM_RELAY, &packet);
    if (has_memory && packet.members.fate != COPROTO_MUST_REJECT && !client->ended) {
        take(client, &packet);
    }
    coproto_packet_free(&packet);
    return has_memory;
}

static void set_calendar(coproto_calendar wanted, coproto_game *game, coproto_client_orders *orders) {
    orders->sets_calendar = true;
    orders->calendar = game->calendar = wanted;
}

static void apply_weather(coproto_client *client, coproto_game *game, coproto_client_orders *orders) {
    if (client->owes_weather && game->exterior) {
        client->owes_weather = false;
        orders->sets_weather = game->weather != client->host_weather;
        orders->weather = game->weather = client->host_weather;
    }
}

static void follow_time(coproto_client *client, coproto_game *game, coproto_client_orders *orders) {
    if (client->knows_time && !game->frozen && (client->owes_calendar || client->was_frozen)) {
        client->has_synced = true;
        client->owes_calendar = false;
        set_calendar(client->host_calendar, game, orders);
    }
}

/* A calendar that is frozen, or was never set, is not the world's. Until it can be set, the difference is
 * kept, so that a sleep after the promotion still counts. */
static void take_over(coproto_client *client, const coproto_game *game) {
    client->owes_sync = true;
    client->owes_calendar = client->knows_time && (game->frozen || !client->has_synced);
    client->offset = (coproto_calendar){client->host_calendar.hour - game->calendar.hour,
                                        client->host_calendar.days - game->calendar.days};
}

/* NaN for an hour that is not finite. */
static double hour_of_day(double hour) {
    return hour >= 0 && hour <= 24 ? hour : fmod(fmod(hour, 24) + 24, 24);
}

static void carry_on(coproto_client *client, coproto_game *game, coproto_client_orders *orders) {
    if (!client->owes_calendar) {
        return;
    }
    game->calendar = (coproto_calendar){hour_of_day(game->calendar.hour + client->offset.hour),
                                        game->calendar.days + client->offset.days};
    /* A game that is still loading may have no calendar to take a difference from. */
    if (!isfinite(game->calendar.hour + game->calendar.days)) {
        game->calendar = client->host_calendar;
    }
    if (!game->frozen) {
        client->owes_calendar = false;
        set_calendar(game->calendar, game, orders);
    }
}

/* The clock may have stood still since the last packet, or run all the while. */
static bool has_jumped(const coproto_client *client, coproto_calendar calendar, coproto_time now) {
    double natural_hours = (double)(now - client->sent_at) / COPROTO_SECOND * COPROTO_TIME_SCALE / 3600;
    double hours = coproto_hours_between(client->sent_calendar.hour, calendar.hour);
    double days = calendar.days - client->sent_calendar.days;
    /* Some games count whole days, and add one at midnight. */
    if (hours > 0 && calendar.hour < client->sent_calendar.hour && days > 0.5) {
        days -= 1;
    }
    return hours < -COPROTO_JUMP_HOURS || hours > natural_hours + COPROTO_JUMP_HOURS ||
           days < -COPROTO_JUMP_DAYS || days > natural_hours / 24 + COPROTO_JUMP_DAYS;
}

static void send(const coproto_packet *packet, coproto_client_orders *orders) {
    orders->length = coproto_encode(packet, orders->message, sizeof orders->message - 1);
}

static void lead(coproto_client *client, const coproto_game *game, coproto_time now,
                 coproto_client_orders *orders) {
    coproto_calendar calendar = {hour_of_day(game->calendar.hour),
                                 fmin(fmax(game->calendar.days, 0), MOST_DAYS)};
    uint32_t weather = game->exterior ? game->weather : 0;
    client->owes_sync |= (client->was_frozen && !game->frozen) || has_jumped(client, calendar, now);
    coproto_time gap = client->owes_sync || weather != client->sent_weather ? LEAST_GAP : HEARTBEAT;
    if (now - client->sent_at < gap || isnan(calendar.hour)) {
        return;
    }
    coproto_packet packet = {.type = COPROTO_WORLD_STATE};
    coproto_record_set(&packet.members, COPROTO_GAME_HOUR, calendar.hour);
    coproto_record_set(&packet.members, COPROTO_GAME_DAYS_PASSED, calendar.days);
    coproto_record_set(&packet.members, COPROTO_CLIENT_TIME, client->epoch + (double)now / COPROTO_SECOND);
    if (weather != 0) {
        coproto_record_set(&packet.members, COPROTO_WEATHER_FORM_ID, weather);
    }
    if (client->owes_sync) {
        coproto_record_set(&packet.members, COPROTO_TIME_SYNC, true);
    }
    send(&packet, orders);
    client->owes_sync = false;
    client->sent_at = now;
    client->sent_calendar = calendar;
    client->sent_weather = weather;
}

coproto_client_orders coproto_client_update(coproto_client *client, const coproto_game *game,
                                            coproto_time now) {
    coproto_client_orders orders = {0};
    coproto_game ordered = *game; /* as it will be once the orders are carried out */
    if (client->ended) {
        return orders;
    }
    apply_weather(client, &ordered, &orders);
    if (!client->was_host) {
        follow_time(client, &ordered, &orders);
    }
    bool is_host = coproto_client_is_host(client) && !client->owes_hello;
    if (client->owes_hello) {
        coproto_packet hello = {.type = COPROTO_HELLO};
        coproto_record_set(&hello.members, COPROTO_PROTOCOL_VERSION, 2);
        send(&hello, &orders);
        client->owes_hello = false;
    } else if (is_host) {
        if (!client->was_host) {
            take_over(client, &ordered);
        }
        carry_on(client, &ordered, &orders);
        lead(client, &ordered, now, &orders);
    } else if (client->was_host) {
        /* What it stored before it was host is out of date. */
        client->knows_time = client->owes_calendar = false;
    }
    client->was_host = is_host;
    client->was_frozen = game->frozen;
    return orders;
}
