/* Picks the relay among a survey's servers. */
#ifndef PCAP_RELAY_CHOICE_H
#define PCAP_RELAY_CHOICE_H

#include "pcap/survey.h"
#include "support/text.h"

/* What the user has said. Zeroed, nothing. */
typedef struct {
    uint16_t port;
    const char *ends; /* ADDRESS:PORT, or several with commas between */
} relay_wish;

typedef LIST(const server *) server_list;

/* Gives the servers that make up the one relay that fits the wish, or says why there is not just one. */
bool relay_choose(survey *found, relay_wish wish, server_list *chosen, text *cause);
void text_add_address(text *out, const segment_end *end);

#endif
