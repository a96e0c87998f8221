/* relaycheck explain: prints rules, or the whole page of them. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/profile_option.h"
#include "support/rule_set.h"

#include <coproto/extensions.h>
#include <stdio.h>
#include <string.h>

static const char PAGE_HEAD[] =
    "# Rules\n"
    "\n"
    "<!-- Made by `relaycheck explain --markdown`. Edit coproto/rules.def, not this page. -->\n"
    "\n"
    "These are the rules of Commonwealth Online Protocol V2 that relaycheck tests. Ids are stable, and\n"
    "`relaycheck explain TRN-3` prints one rule. If two rules cover an input, the more specific one\n"
    "decides. What no rule decides is open. The rules of an [extension](extensions.md) bind only a relay\n"
    "whose profile names it.\n"
    "\n"
    "| Level | Basis | If a relay does otherwise |\n"
    "|---|---|---|\n"
    "| MUST | The protocol's documents, or what every real client depends on | The run fails |\n"
    "| SHOULD | Upstream's behaviour, or prudence | A warning; with `--strict` the run fails |\n"
    "| OPEN | Correct relays differ here | Nothing; the report names the choice |\n"
    "\n"
    "A broken SHOULD stands in for a MUST only where that very breach could cause what was seen, to that\n"
    "client, at that time. A second `hello` can cost a client its scope; it cannot forge a `playerId`.\n"
    "\n"
    "| Term | Meaning |\n"
    "|---|---|\n"
    "| Upstream | The game's own server. |\n"
    "| Pending, active | A connection is pending until `hello` or a gameplay packet activates it. |\n"
    "| Gameplay packet | `transform`, `npcState`, `worldState` or `combatHit`: the types that a relay "
    "forwards. |\n"
    "| Rejected | No part of the packet reaches another client, and scopes, activation and host stay as they "
    "were, O-1 and O-10 aside. |\n"
    "| Leaves | The connection ends, whoever ends it and however. |\n"
    "| Scope | Where a client is: the `cellId`, `worldspaceId`, `x` and `y` of its last accepted transform. "
    "|\n"
    "| FormID | A string of 1 to 8 hex digits, in either case, compared by value. |\n"
    "| Id | A JSON number with a whole value from 1 to 4,294,967,295. |\n"
    "| Unchanged | Equal as 32-bit floats; integers exactly, times to the millisecond, FormIDs by value. |\n";

/* By the start of their rules' ids. One that is not listed goes under that start. */
static const struct {
    const char *prefix;
    const char *title;
    const char *note;
} TOPICS[] = {
    {"FRM-", "Framing", NULL},
    {"SES-", "Sessions", NULL},
    {"LIM-", "Limits",
     "A relay meets a deadline if it acts from 0.5 s before it to 2 s after it. \"Not earlier\" holds where "
     "no other rule allows the close."},
    {"TRN-", "Transforms", NULL},
    {"INT-", "Interest", NULL},
    {"HST-", "Authority", NULL},
    {"WLD-", "World state", NULL},
    {"NPC-", "NPC snapshots", NULL},
    {"CMB-", "Combat", NULL},
    {"CLN-", "Clients",
     "These bind game clients, not relays; CLN-2 to CLN-7 only those that use `worldState`. Upstream takes "
     "0.05 game hours or 0.001 game days as the threshold of a jump."},
    {"MSG-", "Messages",
     "These apply over [messages](delivery.md) alone, where FRM-1, FRM-11, FRM-12 and TRN-10 do not. The "
     "other "
     "rules on lines hold for the JSON of a message."},
    {"O-", "Open choices", "The reference relay takes the first alternative of each."},
};

/* NULL for a rule of the base protocol. */
static const coproto_extension *extension_of(coproto_rule rule) {
    COPROTO_FOR_EACH_EXTENSION(number, coproto_extension_of_rule(rule)) {
        return coproto_extension_at(number);
    }
    return NULL;
}

static void print_topic_head(coproto_rule rule, int prefix_length) {
    const char *id = coproto_rule_id(rule);
    const coproto_extension *extension = extension_of(rule);
    size_t i = 0;
    while (i < COUNT_OF(TOPICS) && strncmp(TOPICS[i].prefix, id, (size_t)prefix_length + 1) != 0) {
        i++;
    }
    if (extension != NULL) {
        printf("\n## Extension %s\n\n%s\n\n", extension->name, extension->summary);
    } else if (i == COUNT_OF(TOPICS)) {
        printf("\n## %.*s\n\n", prefix_length, id);
    } else {
        printf("\n## %s\n\n", TOPICS[i].title);
    }
    if (i < COUNT_OF(TOPICS) && TOPICS[i].note != NULL) {
        printf("%s\n\n", TOPICS[i].note);
    }
    puts("| Id | Level | Rule |\n|---|---|---|");
}

static void print_page(void) {
    fputs(PAGE_HEAD, stdout);
    const char *previous = "";
    FOR_EACH_RULE(rule) {
        const char *id = coproto_rule_id(rule);
        size_t prefix_length = strcspn(id, "-");
        if (strncmp(previous, id, prefix_length + 1) != 0) {
            print_topic_head(rule, (int)prefix_length);
        }
        previous = id;
        printf("| %s | %s | %s |\n", coproto_rule_id(rule), coproto_level_name(coproto_rule_level(rule)),
               coproto_rule_text(rule));
    }
}

static int print_rules(operand_list ids, bool markdown) {
    int status = STATUS_HELD;
    for (size_t i = 0; i < ids.count; i++) {
        coproto_rule rule = coproto_rule_find(ids.items[i]);
        if (rule == COPROTO_RULE_NONE) {
            status = command_error("there is no rule '%s'; 'relaycheck explain --markdown' lists them all, "
                                   "and --profile adds a relay's own",
                                   ids.items[i]);
            continue;
        }
        printf(markdown ? "- **%s** (%s): %s\n" : "%s (%s): %s\n", coproto_rule_id(rule),
               coproto_level_name(coproto_rule_level(rule)), coproto_rule_text(rule));
        if (extension_of(rule) != NULL && !markdown) {
            printf("\nIt is a rule of the extension %s. %s\n\n", extension_of(rule)->name,
                   extension_of(rule)->summary);
        }
    }
    return status;
}

int command_explain(int argc, char **argv) {
    bool markdown = false;
    const char *profile = NULL;
    const option options[] = {
        {"markdown", NULL, "print Markdown; with no RULE, the page of all rules", .flag = &markdown},
        PROFILE_OPTION_ROW(profile),
    };
    const command_syntax syntax = {
        .usage = "explain [--markdown] [RULE...]",
        .about = "Prints the level and text of each rule.",
        .examples = "  relaycheck explain TRN-3 O-16\n"
                    "  relaycheck explain --markdown > rules.md\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list ids;
    int status;
    if (!options_parse(&syntax, argc, argv, &ids, &status)) {
        return status;
    }
    coproto_limits limits;
    if (!profile_option_read(profile, &limits)) {
        return STATUS_UNTESTED;
    }
    if (ids.count > 0) {
        return print_rules(ids, markdown);
    }
    if (!markdown) {
        return command_error("explain needs a rule, as in 'relaycheck explain TRN-3'");
    }
    print_page();
    return STATUS_HELD;
}
