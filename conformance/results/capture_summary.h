/* What happened in a capture, as an audit sums it up. */
#ifndef RESULTS_CAPTURE_SUMMARY_H
#define RESULTS_CAPTURE_SUMMARY_H

#include "support/memory.h"

#include <coproto/descriptor.h>

/* Later players and hosts are judged all the same, and only left out of the summary. */
enum { CAPTURE_MOST_LISTED = 1000 };

typedef struct {
    char address[48];
    uint32_t id; /* 0 if it never showed */
    coproto_time opened, closed;
    bool closed_by_relay;
    uint64_t sent, received; /* packets */
} audited_player;

typedef struct {
    uint32_t id;
    coproto_time since;
} audited_host;

typedef struct {
    const char *place_name; /* what the findings' places count: "line" or "packet" */
    uint16_t port;          /* the relay's, if it is a pcap */
    bool from_runner;       /* its clients break rules on purpose, and are not judged */
    const char *shortfall;  /* why too little of it could be read for a pass, or NULL */
    size_t remarks;         /* the first so many notes are on what could not be read, or was mended */
    char *show_command;     /* the shell command that prints it, or NULL */
    uint64_t connections;
    LIST(audited_player) players; /* by connection */
    LIST(audited_host) hosts;
    uint64_t packets[2][COPROTO_TYPE_LIMIT]; /* from the relay, from clients */
    uint64_t breaches[COPROTO_RULE_LIMIT];   /* only the first few of each rule are findings */
} capture_summary;

#endif
