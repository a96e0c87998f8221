#include "judge/places.h"

#include "judge/clients.h"
#include "judge/combat.h"
#include "judge/interest.h"

#include <math.h>

static void add_place(text *out, const char *who, const scope *place) {
    if (place->kind != SCOPE_KNOWN) {
        text_printf(out, "%s had %s", who, place->kind == SCOPE_NONE ? "no scope" : "an unknown scope");
        return;
    }
    text_printf(out, "%s was at x %.9g, y %.9g in cell %08X of ", who, place->x, place->y,
                (unsigned)place->cell);
    if (place->has_worldspace) {
        text_printf(out, "worldspace %08X", (unsigned)place->worldspace);
    } else {
        text_add_string(out, "no worldspace");
    }
}

void places_describe(judge *self, breach broken, client *sender, const sent_line *sent, client *recipient,
                     text *out) {
    bool goes_by_place = broken.entry != NULL || combat_is_hit(sent) ||
                         coproto_describe(sent->type)->audience == COPROTO_TO_RELEVANT;
    bool turns_on_place = (broken.symptoms & (SYMPTOM_NO_COPY | SYMPTOM_BY_SCOPE)) != 0 ||
                          (broken.entry != NULL && (broken.symptoms & SYMPTOM_CHANGED) != 0);
    if (!goes_by_place || !turns_on_place) {
        return;
    }
    scope from = broken.entry != NULL ? interest_scope_of(NULL, broken.entry)
                                      : interest_latest_scope(self, sender, sent->sent);
    scope to = interest_latest_scope(self, recipient,
                                     (broken.symptoms & SYMPTOM_AS_CATCH_UP) != 0 ? self->now : sent->sent);
    text_add_string(out, "; ");
    add_place(out, broken.entry != NULL ? "the entry" : client_label(self, sender), &from);
    text_add_string(out, ", and ");
    add_place(out, client_label(self, recipient), &to);
    if (from.kind == SCOPE_KNOWN && to.kind == SCOPE_KNOWN && from.has_worldspace && to.has_worldspace &&
        from.worldspace == to.worldspace) {
        text_printf(out, ", %.9g units apart", hypot(from.x - to.x, from.y - to.y));
    }
}
