#include "generator/kinds.h"

#include <stdlib.h>

enum { LEAST_RATE = 100 };

static const session_kind *const KINDS[KIND_COUNT] = {&BACKPRESSURE_KIND, &WEAR_KIND,  &CROWDS_KIND,
                                                      &TIME_KIND,         &PAIRS_KIND, &INSTANT_KIND};

static unsigned first_number(size_t kind) {
    unsigned first = 0;
    while (kind-- > 0) {
        first += KINDS[kind]->variants;
    }
    return first;
}

/* Makes the number that of the variant within its kind. */
static const session_kind *kind_of(unsigned *number) {
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(KINDS) && *number >= KINDS[kind]->variants) {
        *number -= KINDS[kind++]->variants;
    }
    return KINDS[kind];
}

unsigned kinds_count(void) {
    return first_number(COUNT_OF(KINDS));
}

variant_header kinds_describe(unsigned number) {
    const session_kind *kind = kind_of(&number);
    variant_header header = {0};
    text_printf(&header.name, "%s/", kind->name);
    kind->describe(number, &header);
    return header;
}

void variant_header_free(variant_header *header) {
    text_free(&header->name);
    text_free(&header->title);
}

session kinds_build(unsigned number, uint64_t seed, const coproto_limits *limits, const char **unfit) {
    const session_kind *kind = kind_of(&number);
    builder self = {.source = {seed}, .limits = limits};
    kind->build(&self, number);
    free(self.players.items);
    session_prune(&self.made);
    bool outlasts_idle = session_waiting(&self.made) * COPROTO_MILLISECOND >= (double)limits->idle_timeout;
    *unfit = limits->packet_rate < LEAST_RATE         ? "it needs a packet rate of 100 a second or more"
             : outlasts_idle && !self.awaits_timeouts ? "it lasts longer than the idle timeout"
                                                      : self.unfit;
    return self.made;
}

const char *kinds_name(size_t kind) {
    return KINDS[kind]->name;
}

unsigned kinds_draw(size_t kind, random_source *source) {
    return first_number(kind) + (unsigned)random_below(source, KINDS[kind]->variants);
}
