#include "suite/own_routes.h"

#include <stdlib.h>

#define TRANSFORM(place) "{\"type\":\"transform\"," place ",\"z\":$n,\"angleZ\":0}"
#define INDOORS(cell) "\"cellId\":\"000000" cell "\",\"x\":0,\"y\":0"
#define OUTDOORS(cell, x, y)                                                                                 \
    "\"cellId\":\"000000" cell "\",\"worldspaceId\":\"000000B1\",\"x\":" x ",\"y\":" y
#define HOME OUTDOORS("A1", "0", "0")

enum { IN_A_ROW = 24, IN_ONE_WRITE = 8, RACING_ROUNDS = 4, LEAST_RATE = 2 * (IN_A_ROW + IN_ONE_WRITE) };

static bool is_for_any(const own_script *self) {
    return self->type->descriptor.sender == COPROTO_SENT_BY_ANY_CLIENT;
}

static void say(own_script *self, const char *lines) {
    text_printf(self->out, "%s\n", lines);
}

static void expect(own_script *self, const char *who, bool gets) {
    (gets ? own_script_add_gets : own_script_add_lacks)(self, who, self->out);
    text_add_string(self->out, own_script_audience(self) != COPROTO_TO_NOBODY ? "\n" : "");
}

static void say_senders(own_script *self) {
    say(self, "case   from-host sender=alice near=bob near_id=$bob");
    if (is_for_any(self)) {
        say(self, "case   from-guest sender=bob near=alice near_id=$alice");
    }
}

/* The last transform shows that the packet has moved nobody. */
static void write_audience(own_script *self) {
    coproto_audience audience = own_script_audience(self);
    own_script_begin(self, "audience", "reaches those that it should, and no others");
    say_senders(self);
    say(self,
        "join alice bob far unplaced\nalice bob > " TRANSFORM(HOME) "\nfar > " TRANSFORM(INDOORS("A2")));
    static const char *const TARGETS[][2] = {
        {"$far", "far"}, {"$near_id", "$near"}, {"$unplaced", "unplaced"}};
    for (size_t aim = 0; aim < (audience == COPROTO_TO_TARGET ? COUNT_OF(TARGETS) : 1); aim++) {
        own_script_send(self, "$sender >", TARGETS[aim][0]);
        for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
            expect(self, TARGETS[i][1],
                   audience == COPROTO_TO_TARGET ? i == aim : audience != COPROTO_TO_RELEVANT || i > 0);
        }
        expect(self, "$sender", false);
    }
    say(self, "$near > " TRANSFORM(HOME) "\n[TRN-1] $sender < $sent");
}

static void write_places(own_script *self) {
    static const struct {
        const char *name, *here, *there;
        bool is_relevant;
    } PLACES[] = {
        {"same-cell-far-apart", OUTDOORS("A1", "-120000", "0"), OUTDOORS("A1", "120000", "0"), true},
        {"same-interior", INDOORS("A1"), INDOORS("A1"), true},
        {"other-interior", INDOORS("A1"), INDOORS("A2"), false},
        {"other-worldspace", HOME, "\"worldspaceId\":\"000000B2\"," INDOORS("A2"), false},
        {"at-the-radius", HOME, OUTDOORS("A2", "$(radius)", "0"), true},
        {"past-the-radius", HOME, OUTDOORS("A2", "0", "$(-radius-1)"), false},
        {"diagonal-inside", HOME, OUTDOORS("A2", "$(0.7*radius)", "$(-0.7*radius)"), true},
        {"diagonal-outside", HOME, OUTDOORS("A2", "$(-0.71*radius)", "$(0.71*radius)"), false},
    };
    own_script_begin(self, "place", "goes by where its sender and the others are now");
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        text_printf(self->out, "case   %s here='%s' there='%s' check='", PLACES[i].name, PLACES[i].here,
                    PLACES[i].there);
        (PLACES[i].is_relevant ? own_script_add_gets : own_script_add_lacks)(self, "bob", self->out);
        say(self, "'");
    }
    own_script_join(self, "alice bob");
    own_script_send(self, "alice >", NULL);
    expect(self, "bob", true);
    say(self, "alice > " TRANSFORM("$here") "\nbob > " TRANSFORM("$there"));
    own_script_send(self, "alice >", NULL);
    say(self, "$check\nbob > " TRANSFORM("$here"));
    own_script_send(self, "alice >", NULL);
    expect(self, "bob", true);
}

static void write_absent_targets(own_script *self) {
    own_script_begin(self, "absent-target", "for a client that is not active reaches nobody, now or later");
    say(self, "case   unknown first='' second='' id=1999999999\n"
              "case   closed first='join gone' second='gone close' id=$gone\n"
              "case   reset first='join gone' second='gone reset' id=$gone\n"
              "case   pending first='open gone' second='' id=$gone\n"
              "case   wraps-at-16-bits first='' second='' id='$($bob+65536)'\n"
              "join alice bob\n$first\n$second");
    own_script_send(self, "alice >", "$id");
    expect(self, "alice bob", false);
    say(self, "join carol");
    expect(self, "carol", false);
    own_script_send(self, "alice ?>", "$carol");
}

static void write_order(own_script *self) {
    own_script_begin(self, "order", "arrives once and in order, however fast it is sent");
    say_senders(self);
    text_printf(self->out, "require rate >= %d else it needs a packet rate of %d a second or more\n",
                LEAST_RATE, LEAST_RATE);
    own_script_join(self, "alice bob carol");
    say(self, "together");
    for (int i = 0; i < IN_A_ROW; i++) {
        own_script_send(self, "  $sender >", "$carol");
    }
    text_add_string(self->out, "end\n$sender > ");
    for (int i = 0; i < IN_ONE_WRITE; i++) {
        char *object = own_script_draw(self);
        text_add_string(self->out, i > 0 ? "$(hex 0a)" : "");
        own_type_add_packet(self->type, "$carol", object, self->out);
        free(object);
    }
    say(self, "");
    expect(self, "carol", true);
}

static void write_repeats(own_script *self) {
    own_script_begin(self, "repeated", "counts each time that it is sent, though it is the same");
    own_script_join(self, "alice bob");
    say(self, "repeat 3");
    own_script_send(self, "  alice >", "$bob");
    expect(self, "  bob", true);
    say(self, "end");
    own_script_send(self, "alice burst 3 >", "$bob");
    expect(self, "bob", true);
}

static void write_race(own_script *self) {
    own_script_begin(self, "race", "from several clients at once is that of its own sender");
    own_script_join(self, "alice bob carol");
    say(self, "together");
    for (int i = 0; i < RACING_ROUNDS; i++) {
        own_script_send(self, "  alice >", "$bob");
        own_script_send(self, "  bob >", "$carol");
        own_script_send(self, "  carol >", "$alice");
    }
    say(self, "end");
}

static void write_guests(own_script *self) {
    own_script_begin(self, "not-host", "from a client that is not host is rejected");
    own_script_join(self, "alice bob carol");
    for (int i = 0; i < IN_ONE_WRITE; i++) {
        own_script_send(self, "bob >", i % 2 == 0 ? "$carol" : "$alice");
        expect(self, "alice bob carol", false);
    }
    own_script_send(self, "alice >", "$bob");
    expect(self, "bob", true);
}

static void write_handover(own_script *self) {
    own_script_begin(self, "handover", "comes from those that may send it after the host has left");
    own_script_join(self, "alice bob carol");
    own_script_send(self, "alice >", "$bob");
    say(self, "alice close");
    own_script_send(self, "$lowest >", "$highest");
    expect(self, "$highest", true);
    own_script_send(self, "$highest >", "$lowest");
    expect(self, "$lowest", is_for_any(self));
}

static void write_comings_and_goings(own_script *self) {
    own_script_begin(self, "newcomer", "reaches a client only while that is active");
    own_script_join(self, "alice bob");
    say(self, "open carol");
    own_script_send(self, "alice >", "$bob");
    expect(self, "carol", false);
    say(self, "join carol");
    expect(self, "carol", false);
    say(self, "bob close");
    own_script_send(self, "alice >", "$carol");
    expect(self, "carol", true);

    own_script_begin(self, "full-house", "reaches the last player of a full relay");
    say(self, "require capacity <= 64 else it fills the relay, and does so only up to 64 players");
    own_script_join(self, "alice");
    say(self, "join crowd[capacity-2] last");
    own_script_send(self, "alice >", "$last");
    expect(self, "last", true);
}

void own_routes_write(own_script *self) {
    write_audience(self);
    if (own_script_audience(self) == COPROTO_TO_RELEVANT) {
        write_places(self);
    }
    if (own_script_audience(self) == COPROTO_TO_TARGET) {
        write_absent_targets(self);
    }
    write_order(self);
    write_repeats(self);
    (is_for_any(self) ? write_race : write_guests)(self);
    write_handover(self);
    write_comings_and_goings(self);
}
