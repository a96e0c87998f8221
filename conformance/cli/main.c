#include "cli/commands.h"
#include "cli/options.h"
#include "system/program.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *about;
} COMMANDS[] = {
    {"run", command_run, "test a relay against the rules"},
    {"list", command_list, "list the scenarios and their rules"},
    {"explain", command_explain, "show a rule"},
    {"validate", command_validate, "check packet lines"},
    {"serve", command_serve, "run the reference relay"},
    {"record", command_record, "record clients and a relay, as a proxy"},
    {"audit", command_audit, "judge a capture"},
    {"show", command_show, "print a capture, or cut a part out of it"},
    {"replay", command_replay, "play a capture's clients against a relay"},
    {"explore", command_explore, "fuzz a relay with random sessions"},
    {"parser", command_parser, "test and fuzz a parser in any language"},
    {"compare", command_compare, "put the reports of several relays side by side"},
    {"schema", command_schema, "print the JSON Schema of packets"},
};

static void print_usage(FILE *out) {
    fputs("Usage: relaycheck COMMAND [OPTION...]\n\n"
          "Conformance suite for the Commonwealth Online relay protocol.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        fprintf(out, "  %-10s%s\n", COMMANDS[i].name, COMMANDS[i].about);
    }
    fputs("\n'relaycheck COMMAND --help' gives a command's options and examples.\n"
          "Exit status: 0, no rule broken; 1, broken; 2, could not test.\n",
          out);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_UNTESTED;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return STATUS_HELD;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("relaycheck " RELAYCHECK_VERSION);
        return STATUS_HELD;
    }
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(argv[1], COMMANDS[i].name) == 0) {
            return COMMANDS[i].run(argc - 1, argv + 1);
        }
    }
    return command_error("there is no command '%s'; see 'relaycheck --help'", argv[1]);
}

int main(int argc, char **argv) {
    program_name = argv[0];
    if (!program_prepare()) {
        return command_error("a standard descriptor is closed, and /dev/null cannot be opened in its place");
    }
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return command_error("cannot write to standard output");
    }
    return status;
}
