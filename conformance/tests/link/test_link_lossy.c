/* Reference clients play over the lossy link. A player's number is that of its connection. */
#include "listener.h"
#include "lossy.h"
#include "support/random.h"

#include <coproto/client.h>
#include <string.h>

#define FRAME (50 * COPROTO_MILLISECOND)
#define LONGEST_DELAY (3 * FRAME)
#define PLACE "\"x\":%u,\"y\":0,\"z\":0,\"angleZ\":0,\"cellId\":\"%08X\""

enum { SEEDS = 32, PLAYERS = 4, FIRST_HOST = 2, HITS_A_FRAME = 3, HOME_CELL = 0x3C, FAR_CELL = 0x3D };

/* What one player has had from another, and is still owed. */
typedef struct {
    uint32_t newest[COPROTO_GAMEPLAY_TYPES]; /* x, which is the frame of sending; of hits, the sequence */
    uint32_t owed_hits[HITS_A_FRAME];
    size_t hits_owed, hits_had;
    bool owed_world, owed_sync;
    bool known_gone;
} peer_view;

typedef struct {
    coproto_client client;
    coproto_game game;
    bool gone, has_hosted;
    uint32_t last_sequence;
    peer_view of[PLAYERS];
} player;

static struct {
    link_loss loss;
    random_source random;
    player players[PLAYERS];
    uint32_t host, frame;
    coproto_game world; /* as the hosts have made it */
    uint64_t digest;    /* of all that was received, and when */
} match;

/* What the players themselves saw, over all seeds. */
static struct { size_t gaps, late, behind_a_hit, after_disconnect, snapshots, hits, worlds; } seen;

static uint32_t number_of(double id) {
    for (uint32_t i = 0; i < PLAYERS; i++) {
        if (match.players[i].client.id == id) {
            return i;
        }
    }
    fail_msg("no player has the id %g", id);
    return 0;
}

static void check_sequenced(peer_view *view, coproto_type type, uint32_t sent_in) {
    assert_in_range(sent_in, view->newest[type] + 1, match.frame); /* TRN-1, NPC-1 */
    seen.gaps += view->newest[type] != 0 && sent_in > view->newest[type] + 1;
    seen.late += sent_in < match.frame;
    seen.behind_a_hit += sent_in <= view->newest[COPROTO_COMBAT_HIT] / HITS_A_FRAME;
    seen.after_disconnect += view->known_gone;
    view->newest[type] = sent_in;
}

/* WLD-1, WLD-2, WLD-4; and CLN-7, as a handover leaves match.world alone. */
static void check_world(peer_view *view, const double *value) {
    assert_true(view->owed_world);
    assert_true(value[COPROTO_GAME_HOUR] == match.world.calendar.hour);
    assert_true(value[COPROTO_GAME_DAYS_PASSED] == match.world.calendar.days);
    assert_true(value[COPROTO_WEATHER_FORM_ID] == match.world.weather);
    assert_true(!view->owed_sync || value[COPROTO_TIME_SYNC] != 0); /* CLN-3 */
    view->owed_world = view->owed_sync = false;
    seen.worlds++;
}

/* CMB-1, CMB-3 */
static void check_hit(peer_view *view, uint32_t sequence) {
    assert_true(view->hits_had < view->hits_owed);
    assert_int_equal(sequence, view->owed_hits[view->hits_had++]);
    view->newest[COPROTO_COMBAT_HIT] = sequence;
    seen.hits++;
}

static void check_packet(uint32_t recipient, const coproto_packet *packet) {
    const double *value = packet->members.value;
    assert_int_equal(packet->members.fate, COPROTO_MUST_ACCEPT);
    if ((int)packet->type >= COPROTO_GAMEPLAY_TYPES && packet->type != COPROTO_DISCONNECT) {
        return;
    }
    uint32_t sender = number_of(value[COPROTO_PLAYER_ID]);
    assert_int_not_equal(sender, recipient);
    peer_view *view = &match.players[recipient].of[sender];
    if (packet->type == COPROTO_TRANSFORM) {
        check_sequenced(view, packet->type, (uint32_t)value[COPROTO_X]);
    } else if (packet->type == COPROTO_NPC_STATE) {
        assert_true(match.players[sender].has_hosted);
        assert_int_equal(packet->npc_count, 1);
        check_sequenced(view, packet->type, (uint32_t)packet->npcs[0].value[COPROTO_X]);
        seen.snapshots++;
    } else if (packet->type == COPROTO_WORLD_STATE) {
        check_world(view, value);
    } else if (packet->type == COPROTO_COMBAT_HIT) {
        check_hit(view, (uint32_t)value[COPROTO_SEQUENCE]);
    } else {
        view->known_gone = true;
    }
}

/* The lossy link reports one line at a time. */
static void on_event(void *user, const event *happened) {
    (void)user;
    player *recipient = &match.players[happened->connection];
    assert_true(happened->kind != EVENT_RELAY_CLOSE || recipient->gone); /* SES-13 */
    if (happened->kind != EVENT_RECEIVE) {
        return;
    }
    match.digest = match.digest * 31 + (uint64_t)happened->time + happened->length;
    assert_true(coproto_client_receive(&recipient->client, happened->bytes, happened->length - 1));
    coproto_packet packet;
    assert_true(coproto_validate_message(happened->bytes, happened->length - 1, COPROTO_FROM_RELAY, &packet));
    check_packet(happened->connection, &packet);
    coproto_packet_free(&packet);
}

static void pass_time(coproto_time duration) {
    coproto_time until = link_now(tested) + duration;
    while (link_now(tested) < until) {
        assert_true(link_wait(tested, until));
    }
}

/* The LF goes in a write of its own, so the link has to put lines together. */
PRINTF_LIKE(2, 3) static void send_line(uint32_t sender, const char *format, ...) {
    text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    send_text(sender, line.bytes);
    send_text(sender, "\n");
    text_free(&line);
}

static void send_transform(uint32_t sender, unsigned cell) {
    send_line(sender, "{\"type\":\"transform\"," PLACE "}", match.frame, cell);
}

static void send_hit(uint32_t sender, uint32_t victim, uint32_t sequence, bool must_arrive) {
    send_line(sender, "{\"type\":\"combatHit\",\"targetPlayerId\":%u,\"sequence\":%u,\"damage\":5}",
              match.players[victim].client.id, sequence);
    if (must_arrive) {
        peer_view *view = &match.players[victim].of[sender];
        view->owed_hits[view->hits_owed++] = match.players[sender].last_sequence = sequence;
    }
}

/* Returns whether the client sent something. */
static bool update_client(uint32_t number) {
    player *self = &match.players[number];
    coproto_client_orders orders = coproto_client_update(&self->client, &self->game, link_now(tested));
    if (orders.sets_calendar) {
        self->game.calendar = orders.calendar;
    }
    if (orders.sets_weather) {
        self->game.weather = orders.weather;
    }
    if (orders.length > 0) {
        send_line(number, "%s", orders.message);
    }
    return orders.length > 0;
}

/* Each game starts with a time and weather of its own, and the first host has not the lowest id. */
static void start_match(uint64_t seed) {
    stop_link(NULL);
    memset(&match, 0, sizeof match);
    match.loss =
        (link_loss){.seed = seed, .lost_percent = 25, .delayed_percent = 50, .longest_delay = LONGEST_DELAY};
    match.random = (random_source){~seed};
    tested = lossy_link_start(&match.loss);
    link_listen(tested, on_event, NULL);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        coproto_client_init(&match.players[i].client, link_epoch(tested));
        match.players[i].game = (coproto_game){.calendar = {i, i}, .weather = i + 1, .exterior = true};
        link_open(tested, link_new_address(tested));
    }
    pass_time(FRAME);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        assert_true(update_client((FIRST_HOST + i) % PLAYERS));
        pass_time(FRAME);
    }
    match.host = FIRST_HOST; /* HST-1 */
    match.world = match.players[FIRST_HOST].game;
}

static void play_host(void) {
    player *host = &match.players[match.host];
    bool must_sync = !host->has_hosted;
    if (host->has_hosted && random_one_in(&match.random, 4)) {
        match.world.weather = ++host->game.weather;
    } else if (host->has_hosted && random_one_in(&match.random, 4)) {
        host->game.calendar.hour = (double)(((unsigned)host->game.calendar.hour + 5) % 24);
        host->game.calendar.days++;
        match.world.calendar = host->game.calendar;
        must_sync = true;
    }
    host->has_hosted = true;
    bool sent = update_client(match.host);
    assert_true(sent || !must_sync);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        match.players[i].of[match.host].owed_world = sent && i != match.host;
        match.players[i].of[match.host].owed_sync = must_sync;
    }
    send_line(match.host, "{\"type\":\"npcState\",\"npcs\":[{\"sourceFormId\":\"00000001\"," PLACE "}]}",
              match.frame, (unsigned)HOME_CELL);
}

/* Everyone stays in one cell, so a stale scope (INT-1) or none (INT-4) is as relevant as a fresh one. */
static void play_player(uint32_t number) {
    send_transform(number, HOME_CELL);
    for (uint32_t i = 0, hits = (uint32_t)random_below(&match.random, HITS_A_FRAME + 1); i < hits; i++) {
        uint32_t victim = (uint32_t)random_below(&match.random, PLAYERS);
        bool valid = victim != number && !match.players[victim].gone; /* CMB-5, CMB-6 */
        send_hit(number, victim, match.frame * HITS_A_FRAME + i, valid);
    }
    if (number != match.host && random_one_in(&match.random, 8)) {
        send_hit(number, match.host, match.players[number].last_sequence, false);             /* CMB-3 */
        send_line(number, "{\"type\":\"worldState\",\"gameHour\":0.5,\"gameDaysPassed\":0}"); /* WLD-2 */
    }
}

static void check_player(uint32_t number) {
    player *self = &match.players[number];
    assert_true(self->client.ready);
    assert_int_equal(self->client.host_id, match.players[match.host].client.id); /* HST-3 to HST-5 */
    assert_true(self->game.calendar.hour == match.world.calendar.hour);          /* CLN-5 */
    assert_true(self->game.calendar.days == match.world.calendar.days);
    assert_int_equal(self->game.weather, match.world.weather); /* CLN-6 */
    for (uint32_t i = 0; i < PLAYERS; i++) {
        peer_view *view = &self->of[i];
        assert_false(view->owed_world);
        assert_int_equal(view->hits_had, view->hits_owed);
        assert_int_equal(view->known_gone, match.players[i].gone); /* SES-11 */
        view->hits_had = view->hits_owed = 0;
    }
}

static void play_frame(void) {
    match.frame++;
    play_host();
    for (uint32_t i = 0; i < PLAYERS; i++) {
        if (!match.players[i].gone) {
            play_player(i);
        }
    }
    pass_time(FRAME);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        if (!match.players[i].gone) {
            assert_true(i == match.host || !update_client(i));
            check_player(i);
        }
    }
}

/* HST-4 */
static void replace_host(void) {
    match.players[match.host].gone = true;
    link_close(tested, match.host, random_one_in(&match.random, 2));
    uint32_t lowest = UINT32_MAX;
    for (uint32_t i = 0; i < PLAYERS; i++) {
        if (!match.players[i].gone && match.players[i].client.id < lowest) {
            lowest = match.players[i].client.id;
        }
    }
    match.host = number_of(lowest);
    pass_time(COPROTO_MILLISECOND);
}

/* Returns the digest. */
static uint64_t play_match(uint64_t seed) {
    start_match(seed);
    for (int present = PLAYERS; present >= 2; present--) {
        for (size_t frames = 10 + random_below(&match.random, 15); frames > 0; frames--) {
            play_frame();
        }
        if (present > 2) {
            replace_host();
        }
    }
    return match.digest;
}

static void expect_every_mishap(const loss_tally *tally) {
    assert_true(tally->lost > 0);
    assert_true(tally->superseded > 0);
    assert_true(tally->late > 0);
    assert_true(tally->overtaken > 0);
}

static void host_world_and_hits_come_out_right(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        play_match(seed);
        expect_every_mishap(&match.loss.to_relay);
        expect_every_mishap(&match.loss.to_clients);
    }
    assert_true(seen.snapshots > SEEDS && seen.hits > SEEDS && seen.worlds > SEEDS);
    assert_true(seen.gaps > SEEDS && seen.late > SEEDS && seen.behind_a_hit > SEEDS);
    assert_true(seen.after_disconnect > 0);
}

static void a_seed_decides_all_events(void **state) {
    (void)state;
    uint64_t digest = play_match(1);
    assert_true(play_match(1) == digest);
    assert_true(play_match(2) != digest);
}

/* CMB-7 goes by the latest transform that the relay accepted, not the latest that was sent. */
static void a_lost_transform_leaves_its_sender_in_reach(void **state) {
    (void)state;
    enum { ATTACKER, VICTIM };
    size_t stale_scopes = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        start_match(seed);
        const peer_view *of_victim = &match.players[ATTACKER].of[VICTIM];
        const peer_view *of_attacker = &match.players[VICTIM].of[ATTACKER];
        while (of_victim->newest[COPROTO_TRANSFORM] == 0 || of_attacker->newest[COPROTO_TRANSFORM] == 0) {
            assert_true(++match.frame < 100);
            send_transform(ATTACKER, HOME_CELL);
            send_transform(VICTIM, HOME_CELL);
            pass_time(2 * LONGEST_DELAY + FRAME);
        }
        size_t lost_before = match.loss.to_relay.lost;
        match.frame++;
        send_transform(VICTIM, FAR_CELL);
        pass_time(2 * LONGEST_DELAY + FRAME);
        bool stale = match.loss.to_relay.lost > lost_before;
        send_hit(ATTACKER, VICTIM, 1, stale);
        pass_time(FRAME);
        assert_int_equal(of_attacker->hits_had, stale);
        stale_scopes += stale;
    }
    assert_in_range(stale_scopes, 1, SEEDS - 1);
}

static void a_delayed_packet_waits_for_a_client_that_is_not_reading(void **state) {
    (void)state;
    start_match(0);
    match.loss.lost_percent = 0;
    match.loss.delayed_percent = 100;
    match.frame = 1;
    send_transform(0, HOME_CELL);
    while (match.loss.to_relay.late == 0) {
        assert_true(link_now(tested) < COPROTO_SECOND);
        pass_time(COPROTO_MILLISECOND / 10);
    }
    link_set_reading(tested, 1, false);
    pass_time(2 * LONGEST_DELAY);
    assert_int_equal(match.players[1].of[0].newest[COPROTO_TRANSFORM], 0);
    assert_int_equal(match.players[2].of[0].newest[COPROTO_TRANSFORM], 1);
    link_set_reading(tested, 1, true);
    pass_time(2 * LONGEST_DELAY);
    assert_int_equal(match.players[1].of[0].newest[COPROTO_TRANSFORM], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LINK_TEST(host_world_and_hits_come_out_right),
        LINK_TEST(a_seed_decides_all_events),
        LINK_TEST(a_lost_transform_leaves_its_sender_in_reach),
        LINK_TEST(a_delayed_packet_waits_for_a_client_that_is_not_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
