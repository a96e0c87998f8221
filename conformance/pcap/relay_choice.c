#include "pcap/relay_choice.h"

#include <stdlib.h>
#include <uv.h>

enum { MOST_NAMED = 10 };

void text_add_address(text *out, const segment_end *end) {
    char address[INET6_ADDRSTRLEN];
    uv_inet_ntop(end->version == 4 ? AF_INET : AF_INET6, end->address, address, sizeof address);
    text_add_string(out, address);
}

static void add_end(text *out, const segment_end *end) {
    text_add_string(out, end->version == 4 ? "" : "[");
    text_add_address(out, end);
    text_printf(out, "%s:%u", end->version == 4 ? "" : "]", end->port);
}

static bool is_wished(const server *candidate, relay_wish wish) {
    text word = {0};
    text_add_string(&word, ",");
    add_end(&word, &candidate->end);
    text_add_string(&word, ",");
    char *list = string_printf(",%s,", wish.ends != NULL ? wish.ends : "");
    bool is_listed = wish.ends == NULL || strstr(list, word.bytes) != NULL;
    free(list);
    text_free(&word);
    return is_listed && (wish.port == 0 || candidate->end.port == wish.port);
}

/* A relay that listens on several addresses tells the clients of one about a host that came through another.
 */
static bool names_host_of(const server *one, const server *other) {
    bool names = false;
    for (size_t i = 0; !one->has_unwelcomed && !names && i < one->named_hosts.count; i++) {
        uint32_t host = one->named_hosts.items[i];
        names = number_map_get(&one->given_ids, host) == 0 && number_map_get(&other->given_ids, host) != 0;
    }
    return names;
}

static bool share_an_id(const server *one, const server *other) {
    size_t i = 0;
    while (i < one->ids.count && number_map_get(&other->given_ids, one->ids.items[i]) == 0) {
        i++;
    }
    return i < one->ids.count;
}

/* The port that the user gave counts as one relay, unless its ids show two. */
static void join_addresses(survey *found, relay_wish wish, const bool *fits) {
    for (size_t i = 0; i < found->servers.count; i++) {
        for (size_t k = 0; fits[i] && k < i; k++) {
            const server *one = &found->servers.items[i];
            const server *other = &found->servers.items[k];
            bool is_same =
                one->end.port == other->end.port && (names_host_of(one, other) || names_host_of(other, one) ||
                                                     (wish.port != 0 && !share_an_id(one, other)));
            if (fits[k] && (is_same || wish.ends != NULL)) {
                survey_join(found, i, k);
            }
        }
    }
}

/* Where little was said, a client can pass for the server. */
static bool is_client_of_another(const survey *found, const server *candidate) {
    bool is_client = false;
    for (const server *each = found->servers.items; each < found->servers.items + found->servers.count;
         each++) {
        is_client |= ends_are_same(&each->end, &candidate->first_client) &&
                     (each->proof > candidate->proof || each->connections > candidate->connections);
    }
    return is_client && candidate->proof != IS_RELAY;
}

/* Those that fit the wish, less any that have said nothing if another has. */
static void find_fitting(const survey *found, relay_wish wish, bool *fits) {
    server_proof least = HAS_THE_PORT;
    for (size_t i = 0; i < found->servers.count; i++) {
        const server *each = &found->servers.items[i];
        fits[i] = is_wished(each, wish) && !is_client_of_another(found, each);
        server_proof proof = each->proof < MAY_BE_RELAY ? each->proof : MAY_BE_RELAY;
        least = fits[i] && proof > least ? proof : least;
    }
    for (size_t i = 0; i < found->servers.count; i++) {
        fits[i] &= found->servers.items[i].proof >= least;
    }
}

static void add_servers(text *out, const survey *found, const bool *fits) {
    size_t named = 0;
    for (size_t i = 0; i < found->servers.count && named < MOST_NAMED; i++) {
        const server *each = &found->servers.items[i];
        if (each->connections > 0 && (fits != NULL ? fits[i] : each->proof != HAS_THE_PORT)) {
            text_add_string(out, named++ > 0 ? ", " : "");
            add_end(out, &each->end);
            text_printf(out, " (%llu connection%s)", (unsigned long long)each->connections,
                        each->connections == 1 ? "" : "s");
        }
    }
}

static bool refuse_for_none(const survey *found, relay_wish wish, text *cause) {
    const pass_report *report = &found->report;
    text others = {0};
    add_servers(&others, found, NULL);
    if (others.length > 0) {
        text_printf(cause,
                    wish.ends != NULL ? "it has no connection to that relay"
                                      : "it has no connection to port %u",
                    wish.port);
        text_printf(cause, ", but has a relay at %s", others.bytes);
    } else if (report->is_damaged || (report->trouble != NULL && report->frames[FRAME_TCP] == 0)) {
        text_printf(cause, "nothing after packet %llu can be read: %s",
                    (unsigned long long)report->last_good_frame, report->trouble);
    } else if (report->frames[FRAME_UNKNOWN_LINK] > 0) {
        text_printf(cause,
                    "link type %u is not supported; capture on the relay's own interface, or with `-i any`",
                    report->unknown_link_type);
    } else if (report->snap_length > 0) {
        text_printf(cause, "its packets are cut short by a snap length of %zu bytes; capture with `-s 0`",
                    report->snap_length);
    } else if (report->frames[FRAME_TCP] == 0) {
        text_add_string(cause, report->frames[FRAME_OTHER] + report->frames[FRAME_UDP] > 0
                                   ? "it has no TCP traffic; check the capture's interface and filter"
                                   : "it has no packets; check the capture's interface and filter");
    } else {
        text_printf(cause,
                    wish.port != 0 ? "it has no connection to port %u"
                                   : "no traffic of a relay shows in it; give the port with --port",
                    wish.port);
    }
    if (others.length == 0 && report->frames[FRAME_UDP] > 0) {
        text_add_string(
            cause,
            ". It has UDP traffic: if that is GameNetworkingSockets, it is encrypted, and no pcap of it "
            "can be judged. Test that relay with `relaycheck run --transport gns`, whose --save writes "
            "captures that can be read, or play a TCP capture to it with `relaycheck replay --transport "
            "gns`");
    }
    text_free(&others);
    return false;
}

bool relay_choose(survey *found, relay_wish wish, server_list *chosen, text *cause) {
    bool *fits = memory_new(found->servers.count * sizeof *fits);
    find_fitting(found, wish, fits);
    join_addresses(found, wish, fits);
    size_t relay = SIZE_MAX;
    bool has_several = false;
    for (size_t i = 0; i < found->servers.count; i++) {
        has_several |= fits[i] && relay != SIZE_MAX && relay != survey_relay_of(found, i);
        relay = fits[i] ? survey_relay_of(found, i) : relay;
    }
    if (has_several) {
        text_add_string(cause, "it has more than one relay: ");
        add_servers(cause, found, fits);
        text_add_string(
            cause,
            "; pick one with --port or --relay, or if they are one, give --relay all, with commas between");
    }
    free(fits);
    for (size_t i = 0; !has_several && i < found->servers.count; i++) {
        if (survey_relay_of(found, i) == relay && found->servers.items[i].connections > 0) {
            LIST_ADD(*chosen, &found->servers.items[i]);
        }
    }
    return chosen->count > 0 || (!has_several && refuse_for_none(found, wish, cause));
}
