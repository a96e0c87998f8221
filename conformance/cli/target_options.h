/* The options that name a relay to test, and describe it. */
#ifndef CLI_TARGET_OPTIONS_H
#define CLI_TARGET_OPTIONS_H

#include "cli/options.h"
#include "cli/profile_option.h"
#include "cli/transport_option.h"
#include "link/link.h"

/* On a poorer network, a reliable message may be sent again so often that it misses the deadline. */
enum { MOST_LOSS_PERCENT = 5, MOST_LAG_MILLISECONDS = 50 };

typedef struct {
    const char *launch, *connect, *profile, *transport;
    bool simulate, allow_remote, one_address;
    uint32_t max_players, launch_port, lag;
    double patience, startup_seconds, loss;
} target_options;

#define TARGET_OPTIONS_DEFAULT ((target_options){.patience = 1})

/* Rows for a command's table of options. */
#define PATIENCE_OPTION_ROW(patience)                                                                        \
    {                                                                                                        \
        "patience", "FACTOR", "stretch every allowance, for a slow machine", .number = &(patience),          \
                                                                             .least = 1, .most = 100         \
    }

#define LIMIT_OPTION_ROWS(given)                                                                             \
    {"max-players", "N",           "the relay's capacity; needed to test it", .whole = &(given).max_players, \
     .least = 1,    .most = 100000},                                                                         \
        PROFILE_OPTION_ROW((given).profile), PATIENCE_OPTION_ROW((given).patience)

#define TARGET_OPTION_ROWS(given)                                                                            \
    {"launch", "COMMAND", "start the relay with this shell command; {port} is a free port",                  \
     .string = &(given).launch},                                                                             \
        {"launch-port",                                                                                      \
         "N",                                                                                                \
         "the launched relay's port, if it is fixed; one relay runs at a time",                              \
         .whole = &(given).launch_port,                                                                      \
         .least = 1,                                                                                         \
         .most = 65535},                                                                                     \
        {"startup-seconds",                                                                                  \
         "N",                                                                                                \
         "how long the launched relay may take to listen (default 30)",                                      \
         .number = &(given).startup_seconds,                                                                 \
         .least = 0.001,                                                                                     \
         .most = 86400},                                                                                     \
        {"connect", "HOST:PORT", "test a relay that is already running", .string = &(given).connect},        \
        {"simulate", NULL, "the reference relay in memory, on a virtual clock", .flag = &(given).simulate},  \
        {"allow-remote", NULL, "let --connect name a host that is not loopback",                             \
         .flag = &(given).allow_remote},                                                                     \
        {"one-address", NULL, "the relay sees one source address, as behind a port mapping",                 \
         .flag = &(given).one_address},                                                                      \
        TRANSPORT_OPTION_ROW((given).transport),                                                             \
        {"loss", "PERCENT", "with gns: lose that share of datagrams each way, up to 5",                      \
         .number = &(given).loss, .most = MOST_LOSS_PERCENT},                                                \
        {"lag", "MS", "with gns: delay each datagram each way, by up to 50", .whole = &(given).lag,          \
         .most = MOST_LAG_MILLISECONDS},                                                                     \
        LIMIT_OPTION_ROWS(given)

/* Returns false with the mistake in `error`. */
bool target_options_resolve(const target_options *given, target *relay, text *error);
/* In words; the caller frees it. */
char *target_options_describe(const target *relay);
/* Adds the options to a shell command. */
void target_options_repeat(const target_options *given, text *command);

#endif
