/* Finds what clients did that puts a SHOULD to the test, such as a second hello, a keepAlive or a stall. */
#ifndef DRIVER_SHOULD_TESTS_H
#define DRIVER_SHOULD_TESTS_H

#include "support/rule_set.h"
#include "support/text.h"
#include "transcript/transcript.h"

/* A line that is cut over several steps has one of these for each. */
typedef struct {
    coproto_rule rule;
    const event *part;
    uint64_t ends_at; /* the place of its last part */
} should_test;

typedef LIST(should_test) should_test_list;

/* The SHOULDs that a line, without its LF, puts to the test. `has_joined` follows the client from line to
 * line, and starts as false. */
rule_set should_tests_of_line(const char *line, size_t length, bool *has_joined);
/* Those that test one of the rules. They point into the transcript. Release the list with free(list.items).
 */
should_test_list should_tests_in(const transcript *record, const rule_set *rules);

#endif
