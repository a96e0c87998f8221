/* Whatever the relay and the game do, the client keeps to CLN-1, and applies nothing at the wrong moment.
 * A line is a message from the relay, unless it starts with '@'. Then it is a run of frames, with a byte
 * each for: flags, milliseconds to a frame, frames, hour, days and weather. */
#include "targets/target.h"

#include <coproto/client.h>
#include <math.h>
#include <string.h>

enum { FLAGS, MILLISECONDS, FRAMES, HOUR, DAYS, WEATHER, FIELDS };
enum { FROZEN = 1, EXTERIOR = 2, SETS_TIME = 4, FLICKERS = 8 };
enum { RATE = 120 };

typedef struct {
    coproto_client client;
    coproto_game game;
    coproto_time now, sent_at[RATE];
    size_t sent;
    /* What the relay has said, kept apart from what the client believes. */
    double id, host_id;
    bool ended;
} trial;

static void receive(trial *run, const char *line, size_t length) {
    coproto_packet packet;
    REQUIRE(coproto_validate(line, length, COPROTO_FROM_RELAY, &packet));
    if (packet.members.fate != COPROTO_MUST_REJECT) {
        if (packet.type == COPROTO_WELCOME && run->id == 0) {
            run->id = packet.members.value[COPROTO_PLAYER_ID];
        }
        if (coproto_record_has(&packet.members, COPROTO_HOST_PLAYER_ID)) {
            run->host_id = packet.members.value[COPROTO_HOST_PLAYER_ID];
        }
        run->ended |= packet.type == COPROTO_SESSION_ENDED && run->id != 0;
    }
    coproto_packet_free(&packet);
    REQUIRE(coproto_client_receive(&run->client, line, length));
}

static void check_message(trial *run, const coproto_client_orders *orders) {
    coproto_packet packet;
    REQUIRE(orders->length < sizeof orders->message && strlen(orders->message) == orders->length);
    REQUIRE(coproto_validate(orders->message, orders->length, COPROTO_FROM_CLIENT, &packet));
    REQUIRE(packet.usable && packet.issue_count == 0 && run->id != 0 && !run->ended);
    REQUIRE(packet.type == (run->sent == 0 ? COPROTO_HELLO : COPROTO_WORLD_STATE));
    REQUIRE(packet.type == COPROTO_HELLO || run->host_id == run->id);
    REQUIRE(run->game.exterior || !coproto_record_has(&packet.members, COPROTO_WEATHER_FORM_ID));
    coproto_packet_free(&packet);

    coproto_time *oldest = &run->sent_at[run->sent % RATE];
    REQUIRE(run->sent < RATE || run->now - *oldest > COPROTO_SECOND);
    *oldest = run->now;
    run->sent++;
}

static void play_frame(trial *run) {
    coproto_client_orders orders = coproto_client_update(&run->client, &run->game, run->now);
    if (orders.sets_calendar) {
        REQUIRE(!run->game.frozen);
        REQUIRE(orders.calendar.hour >= 0 && orders.calendar.hour <= 24 && isfinite(orders.calendar.days));
        run->game.calendar = orders.calendar;
    }
    if (orders.sets_weather) {
        REQUIRE(run->game.exterior && orders.weather != 0);
        run->game.weather = orders.weather;
    }
    if (orders.length > 0) {
        check_message(run, &orders);
    }
}

static double number_from(uint8_t byte, double unit) {
    static const double ODD[] = {NAN, INFINITY, -INFINITY, 1e308, -1e308, -1e-300, -1, 1e7 + 1};
    size_t from_top = UINT8_MAX - byte;
    return from_top < sizeof ODD / sizeof *ODD ? ODD[from_top] : byte * unit;
}

static void play_frames(trial *run, const char *bytes, size_t length) {
    uint8_t field[FIELDS] = {0};
    memcpy(field, bytes, length < FIELDS ? length : FIELDS);
    run->game.frozen = (field[FLAGS] & FROZEN) != 0;
    run->game.exterior = (field[FLAGS] & EXTERIOR) != 0;
    run->game.weather = field[WEATHER] * UINT32_C(0x01010101);
    if ((field[FLAGS] & SETS_TIME) != 0) {
        run->game.calendar =
            (coproto_calendar){number_from(field[HOUR], 0.1), number_from(field[DAYS], 0.25)};
    }
    for (int frame = 0; frame <= field[FRAMES]; frame++) {
        run->now += field[MILLISECONDS] * COPROTO_MILLISECOND;
        run->game.weather += (field[FLAGS] & FLICKERS) != 0;
        play_frame(run);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    trial run = {0};
    coproto_client_init(&run.client, 1780000000);
    for (size_t start = 0; start < size;) {
        const char *line = (const char *)data + start;
        const char *end = memchr(line, '\n', size - start);
        size_t length = end != NULL ? (size_t)(end - line) : size - start;
        if (line[0] == '@') {
            play_frames(&run, line + 1, length - 1);
        } else {
            receive(&run, line, length);
        }
        start += length + 1;
    }
    return 0;
}
