#include "cli/commands.h"
#include "cli/options.h"
#include "cli/profile_option.h"
#include "cli/transport_option.h"
#include "script/built_in_vectors.h"
#include "script/script.h"
#include "suite/generated.h"
#include "suite/own_types.h"
#include "suite/select.h"
#include "support/secrets.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_CAPACITY = 16, NAME_WIDTH = 56, RULES_WIDTH = 20 };

typedef struct {
    const char *ids[COPROTO_RULE_LIMIT];
    const char *levels[COPROTO_RULE_LIMIT];
    int count;
} rule_ids;

static void add_rule(rule_ids *found, coproto_rule rule) {
    found->ids[found->count] = coproto_rule_id(rule);
    found->levels[found->count++] = coproto_level_name(coproto_rule_level(rule));
}

/* The rule that unmet expectations fall under comes first. */
static rule_ids ids_of(const scenario *listed) {
    rule_ids found = {0};
    if (listed->first_rule != COPROTO_RULE_NONE) {
        add_rule(&found, listed->first_rule);
    }
    FOR_EACH_RULE(rule) {
        if (rule != listed->first_rule && rule_set_has(&listed->rules, rule)) {
            add_rule(&found, rule);
        }
    }
    return found;
}

static void print_json(const scenario *listed) {
    rule_ids rules = ids_of(listed);
    cJSON *entry = cJSON_CreateObject();
    memory_require(
        cJSON_AddStringToObject(entry, "name", listed->name) != NULL &&
        cJSON_AddItemToObject(entry, "rules", cJSON_CreateStringArray(rules.ids, rules.count)) &&
        cJSON_AddItemToObject(entry, "levels", cJSON_CreateStringArray(rules.levels, rules.count)) &&
        cJSON_AddStringToObject(entry, "title", listed->title) != NULL &&
        cJSON_AddBoolToObject(entry, "slow", listed->waiting >= SCENARIO_SLOW) != NULL);
    char *printed = cJSON_PrintUnformatted(entry);
    memory_require(printed != NULL);
    fputs(printed, stdout);
    cJSON_free(printed);
    cJSON_Delete(entry);
}

static void print_json_list(const scenario_list *list) {
    fputs("[", stdout);
    for (size_t i = 0; i < list->count; i++) {
        fputs(i > 0 ? ",\n  " : "\n  ", stdout);
        print_json(&list->items[i]);
    }
    puts("\n]");
}

static void print_table(const scenario_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        const scenario *listed = &list->items[i];
        rule_ids rules = ids_of(listed);
        text ids = {0};
        for (int id = 0; id < rules.count; id++) {
            text_printf(&ids, "%s ", rules.ids[id]);
        }
        printf("%-*s %-*s %s%s\n", NAME_WIDTH, listed->name, RULES_WIDTH, text_string(&ids), listed->title,
               listed->waiting >= SCENARIO_SLOW ? " (slow)" : "");
        text_free(&ids);
    }
}

static int print_script(const char *name, const coproto_limits *limits) {
    unsigned number = 0;
    text script = {0};
    bool is_own = strncmp(name, OWN_TYPES_FOLDER, strlen(OWN_TYPES_FOLDER)) == 0;
    coproto_type type = is_own ? coproto_type_find(name + strlen(OWN_TYPES_FOLDER)) : COPROTO_UNKNOWN_TYPE;
    if (coproto_is_declared(type)) {
        own_types_write(type, &script);
    } else if (generated_find(name, &number)) {
        generated_write(number, limits, &script);
    } else {
        return command_error("--script takes the whole name of a generated case, such as time/quiet, or "
                             "packets/TYPE for a type of the profile's");
    }
    fputs(script.bytes, stdout);
    text_free(&script);
    return STATUS_HELD;
}

/* An extension can take the ground from under a base vector, as by asking for a further member. */
static bool still_holds(const written_vector *vector) {
    coproto_packet packet;
    memory_require(coproto_validate(vector->line->bytes, vector->line->length, vector->from, &packet));
    bool is_faulted = false;
    for (size_t i = 0; i < packet.issue_count; i++) {
        is_faulted |= coproto_rule_has(packet.issues[i].rule, COPROTO_OF_EXTENSION);
    }
    bool holds =
        coproto_extensions_in_use() == 0 || vector->fate == VECTOR_REJECT ||
        (coproto_rule_has(vector->rule, COPROTO_OF_EXTENSION) && vector->fate == VECTOR_REPAIR) ||
        (!is_faulted && (vector->fate == VECTOR_OPEN || packet.members.fate <= COPROTO_SHOULD_ACCEPT));
    coproto_packet_free(&packet);
    return holds;
}

/* No name has a character that JSON escapes. */
static void print_vector(void *user, const written_vector *vector) {
    (void)user;
    if (!still_holds(vector)) {
        return;
    }
    text hex = {0};
    secrets_hide(vector->line->bytes, vector->line->length);
    text_add_hex(&hex, vector->line->bytes, vector->line->length);
    printf("{\"name\":\"%s\",\"from\":\"%s\",\"fate\":\"%s\",\"rule\":\"%s\",\"hex\":\"%s\"}\n", vector->name,
           vector->from == COPROTO_FROM_CLIENT ? "client" : "relay", vectors_fate_name(vector->fate),
           coproto_rule_id(vector->rule), hex.bytes);
    text_free(&hex);
}

static int print_vectors(operand_list selectors) {
    if (selectors.count > 0) {
        return command_error("--vectors takes no selector");
    }
    text error = {0};
    int status = built_in_vectors_visit(print_vector, NULL, &error)
                     ? STATUS_HELD
                     : command_error("%s", text_string(&error));
    text_free(&error);
    return status;
}

int command_list(int argc, char **argv) {
    bool as_json = false;
    bool wants_vectors = false;
    const char *script_of = NULL, *profile = NULL, *transport = NULL;
    const option options[] = {
        {.name = "json", .help = "print a list of {name, rules, levels, title, slow}", .flag = &as_json},
        {"script", "NAME", "print the script of a generated case", .string = &script_of},
        {"vectors", NULL, "print the packet vectors, as lines of {name, from, fate, rule, hex}",
         .flag = &wants_vectors},
        TRANSPORT_OPTION_ROW(transport),
        PROFILE_OPTION_ROW(profile),
    };
    const command_syntax syntax = {
        .usage = "list [OPTION...] [SELECTOR...]",
        .about = "Lists scenarios with their rules. A selector is a name, a glob, a rule id or a script.",
        .examples = "  relaycheck list HST-4\n  relaycheck list --json my.session\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list selectors = {0};
    int status = STATUS_HELD;
    if (!options_parse(&syntax, argc, argv, &selectors, &status)) {
        return status;
    }
    coproto_limits limits;
    if (!profile_option_read(profile, &limits) || !transport_option_read(transport, &limits)) {
        return STATUS_UNTESTED;
    }
    limits.max_players = limits.max_players != 0 ? limits.max_players : LISTED_CAPACITY;
    if (wants_vectors) {
        return print_vectors(selectors);
    }
    if (script_of != NULL) {
        return print_script(script_of, &limits);
    }
    scenario_list list = {0};
    text error = {0};
    if (!suite_select(selectors.items, selectors.count, &limits, &list, &error)) {
        status = command_error("%s", text_string(&error));
    } else if (as_json) {
        print_json_list(&list);
    } else {
        print_table(&list);
    }
    scenario_list_free(&list);
    text_free(&error);
    return status;
}
