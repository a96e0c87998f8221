#include "judge/lost_copies.h"

#include "judge/clients.h"
#include "judge/delivery.h"

#include <stdlib.h>

/* Packets that are sent closer together than this may share a datagram, and so its fate. */
#define APART (100 * COPROTO_MILLISECOND)

/* In bits. Ten small packets have that much. */
enum { EVIDENCE_OF_A_RUN = 33 };

/* Returns the length of the run once that is too long for chance, and 0 until then. */
static unsigned extend_run(const delivery *route, double evidence) {
    pairing *pair = client_pairing(route->recipient, route->sender);
    coproto_type family = route->sent->type;
    if (delivery_is_overtaken(route)) {
        return 0;
    }
    if (pair->missed[family].after != pair->next[family]) {
        pair->missed[family].after = pair->next[family];
        pair->missed[family].length = 0;
        pair->missed[family].evidence = 0;
    }
    if (pair->missed[family].length++ == 0 || route->sent->sent - pair->missed[family].last_sent >= APART) {
        pair->missed[family].last_sent = route->sent->sent;
        pair->missed[family].evidence += evidence;
    }
    return pair->missed[family].evidence >= EVIDENCE_OF_A_RUN ? pair->missed[family].length : 0;
}

void lost_copy_report(judge *self, const delivery *route, breach broken, occasion seen) {
    const sent_line *sent = route->sent;
    if (!would_be_finding(self, broken, &seen)) {
        report(self, broken, &seen);
        return;
    }
    possible_loss loss = {.name = {.place = sent->place,
                                   .serial = route->position * COPROTO_FAMILIES + sent->type,
                                   .sender = route->sender->connection,
                                   .recipient = route->recipient->connection},
                          .rule = broken.likeliest,
                          .evidence =
                              loss_evidence(sent->length, sent->is_unsure && !sent->witnessed ? 2 : 1)};
    unsigned run = extend_run(route, loss.evidence);
    if (run == 0 && loss_find(&self->settings.not_lost, loss.name) == NULL) {
        self->verdict.unjudged.packets[NOT_JUDGED_LOST]++;
        loss_add(&self->verdict.losses, loss);
        return;
    }
    char *actual = run > 0 ? string_printf("none, for the last %u packets in a row", run)
                           : string_printf("none, in too many plays of the case for loss to explain it");
    seen.actual = actual;
    report(self, broken, &seen);
    free(actual);
}
