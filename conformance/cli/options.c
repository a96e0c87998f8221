#include "cli/options.h"

#include "cli/commands.h"
#include "support/clean_text.h"
#include "support/secrets.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *program_name;

/* getopt_long's code for the table's first option: above every character. */
enum { FIRST_OPTION = 256 };

/* A message may quote a relay, and a CI job obeys "::" at the start of a line and "##[" anywhere. */
static void add_without_commands(text *out, const char *message) {
    bool at_start = false;
    for (const char *at = message; *at != '\0'; at++) {
        bool begins_command = (at_start && strncmp(at, "::", 2) == 0) || strncmp(at, "##[", 3) == 0;
        text_printf(out, begins_command ? "\\x%02x" : "%c", *at);
        at_start = *at == '\n' || (at_start && !isgraph((unsigned char)*at));
    }
}

int command_error(const char *format, ...) {
    text message = {0};
    text clean = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    char *hidden = secrets_hidden_in_command(message.bytes);
    text_add_clean(&clean, hidden);
    free(hidden);
    text_clear(&message);
    add_without_commands(&message, text_string(&clean));
    fflush(stdout);
    fprintf(stderr, "relaycheck: %s\n", message.bytes);
    text_free(&clean);
    text_free(&message);
    return STATUS_UNTESTED;
}

static int label_width(const option *entry) {
    return (int)(strlen(entry->name) + (entry->argument != NULL ? 1 + strlen(entry->argument) : 0));
}

static void print_option(const option *entry, int width) {
    printf("  --%s", entry->name);
    if (entry->argument != NULL) {
        printf(" %s", entry->argument);
    }
    printf("%*s  %s\n", width - label_width(entry), "", entry->help);
}

static void print_help(const command_syntax *syntax) {
    static const option HELP = {.name = "help", .help = "show this text"};
    int width = label_width(&HELP);
    for (size_t i = 0; i < syntax->option_count; i++) {
        int wanted = label_width(&syntax->options[i]);
        width = wanted > width ? wanted : width;
    }
    printf("Usage: relaycheck %s\n\n%s\n\nOptions:\n", syntax->usage, syntax->about);
    for (size_t i = 0; i < syntax->option_count; i++) {
        print_option(&syntax->options[i], width);
    }
    print_option(&HELP, width);
    if (syntax->examples != NULL) {
        printf("\nExamples:\n%s", syntax->examples);
    }
}

static bool store_number(const option *entry, const char *argument) {
    bool whole = entry->whole != NULL;
    char *end = NULL;
    double value = strtod(argument, &end);
    bool decimal = argument[strspn(argument, whole ? "0123456789" : "0123456789.eE+-")] == '\0';
    if (!decimal || end == argument || *end != '\0' || value < entry->least || value > entry->most) {
        command_error("--%s takes a %s from %.15g to %.15g, not '%s'", entry->name,
                      whole ? "whole number" : "number", entry->least, entry->most, argument);
        return false;
    }
    if (whole) {
        *entry->whole = (uint32_t)value;
    } else {
        *entry->number = value;
    }
    return true;
}

static bool store(const option *entry, const char *argument) {
    if (entry->flag != NULL) {
        *entry->flag = true;
    } else if (entry->string != NULL) {
        *entry->string = argument;
    } else {
        return store_number(entry, argument);
    }
    return true;
}

static void report_missing_value(const option *entry) {
    command_error("--%s needs a value: --%s %s", entry->name, entry->name, entry->argument);
}

/* In `--out --redact`, the value was forgotten. */
static bool is_option_word(const command_syntax *syntax, const char *word) {
    bool is_one = false;
    for (size_t i = 0; i < syntax->option_count && strncmp(word, "--", 2) == 0; i++) {
        is_one |= strcmp(word + 2, syntax->options[i].name) == 0;
    }
    return is_one;
}

/* Explains the word that getopt_long has just refused. */
static void report_misuse(const command_syntax *syntax, char **argv) {
    if (optopt >= FIRST_OPTION) {
        const option *entry = &syntax->options[optopt - FIRST_OPTION];
        if (entry->argument != NULL) {
            report_missing_value(entry);
        } else {
            command_error("--%s takes no value", entry->name);
        }
        return;
    }
    const char letter[] = {'-', (char)optopt, '\0'};
    const char *word = optopt == 0 || optopt == 'h' ? argv[optind - 1] : letter;
    command_error("%s has no option '%s'; see 'relaycheck %s --help'", argv[0], word, argv[0]);
}

static struct option *new_getopt_table(const command_syntax *syntax) {
    struct option *table = memory_new((syntax->option_count + 2) * sizeof *table);
    for (size_t i = 0; i < syntax->option_count; i++) {
        const option *entry = &syntax->options[i];
        int argument = entry->argument != NULL ? required_argument : no_argument;
        table[i] = (struct option){entry->name, argument, NULL, FIRST_OPTION + (int)i};
    }
    table[syntax->option_count] = (struct option){"help", no_argument, NULL, 'h'};
    return table;
}

static bool read_options(const command_syntax *syntax, const struct option *table, int argc, char **argv,
                         int *status) {
    opterr = 0;
    optind = 0; /* start afresh */
    for (int code; (code = getopt_long(argc, argv, "h", table, NULL)) != -1;) {
        if (code == 'h') {
            print_help(syntax);
            *status = STATUS_HELD;
            return false;
        }
        if (code < FIRST_OPTION) {
            report_misuse(syntax, argv);
        } else if (optarg == argv[optind - 1] && is_option_word(syntax, optarg)) {
            report_missing_value(&syntax->options[code - FIRST_OPTION]);
        } else if (store(&syntax->options[code - FIRST_OPTION], optarg)) {
            continue;
        }
        *status = STATUS_UNTESTED;
        return false;
    }
    return true;
}

bool options_parse(const command_syntax *syntax, int argc, char **argv, operand_list *operands, int *status) {
    struct option *table = new_getopt_table(syntax);
    bool go_on = read_options(syntax, table, argc, argv, status);
    free(table);
    if (!go_on) {
        return false;
    }
    if (operands != NULL) {
        *operands = (operand_list){argv + optind, (size_t)(argc - optind)};
    } else if (optind < argc) {
        *status = command_error("%s takes only options, not '%s'; see 'relaycheck %s --help'", argv[0],
                                argv[optind], argv[0]);
        return false;
    }
    return true;
}
