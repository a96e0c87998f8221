#include "driver/omissions.h"

#include "driver/should_tests.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_BYTES = 60 };

static rule_set rules_at(const omissions *self, uint64_t place) {
    return self != NULL && place < self->by_place.count ? self->by_place.items[place] : (rule_set){0};
}

static bool is_at(const should_test *test, uint64_t place) {
    return test->part->place == place || test->ends_at == place;
}

static bool add_test(omissions *self, const should_test *test) {
    while (self->by_place.count <= test->part->place) {
        LIST_ADD(self->by_place, (rule_set){0});
    }
    rule_set *left_out = &self->by_place.items[test->part->place];
    bool is_new = !rule_set_has(left_out, test->rule);
    rule_set_add(left_out, test->rule);
    rule_set_add(&self->rules, test->rule);
    return is_new;
}

static void describe(omissions *self, const transcript *record, const should_test *test, bool is_one_step) {
    const char *name = transcript_name(record, test->part->connection);
    text_add_string(&self->described, self->described.length > 0 ? " and " : "");
    text_printf(&self->described,
                is_one_step ? "the test of %s by `%s`" : "any test of %s, such as that by `%s`",
                coproto_rule_id(test->rule), name);
    text_add_string(&self->described, test->part->kind == EVENT_STALL ? " (a stall" : " (in ");
    size_t length = test->part->length;
    if (length > 0) {
        text_add_printable(&self->described, test->part->bytes,
                           length - (test->part->bytes[length - 1] == '\n'), SHOWN_BYTES);
    }
    text_add_string(&self->described, ")");
}

bool omissions_add(omissions *self, const transcript *record, const rule_set *rules, uint64_t place) {
    should_test_list tests = should_tests_in(record, rules);
    bool is_one_step = false;
    for (size_t i = 0; i < tests.count; i++) {
        is_one_step |= is_at(&tests.items[i], place);
    }
    is_one_step &= !rule_set_overlaps(&self->rules, rules);
    bool has_grown = false;
    for (size_t i = 0; i < tests.count; i++) {
        const should_test *test = &tests.items[i];
        if ((!is_one_step || is_at(test, place)) && add_test(self, test) && !has_grown) {
            describe(self, record, test, is_one_step);
            has_grown = true;
        }
    }
    free(tests.items);
    return has_grown;
}

void omissions_free(omissions *self) {
    free(self->by_place.items);
    text_free(&self->described);
    *self = (omissions){0};
}

static void pass_on(line_filter *filter, text *out) {
    text_add(out, text_string(&filter->line) + filter->passed, filter->line.length - filter->passed);
    filter->passed = filter->line.length;
}

void omissions_filter(const omissions *self, uint64_t place, line_filter *filter, const text *bytes,
                      text *out) {
    rule_set left_out = rules_at(self, place);
    const char *at = text_string(bytes);
    const char *end = at + bytes->length;
    text_add(out, "", 0);
    for (const char *feed; (feed = memchr(at, '\n', (size_t)(end - at))) != NULL; at = feed + 1) {
        text_add(&filter->line, at, (size_t)(feed + 1 - at));
        rule_set tested =
            should_tests_of_line(filter->line.bytes, filter->line.length - 1, &filter->has_joined);
        if (filter->passed > 0 || !rule_set_overlaps(&tested, &left_out)) {
            pass_on(filter, out);
        }
        text_clear(&filter->line);
        filter->passed = 0;
    }
    text_add(&filter->line, at, (size_t)(end - at));
    if (rule_set_is_empty(&left_out)) {
        pass_on(filter, out);
    }
}

bool omissions_drop_stall(const omissions *self, uint64_t place) {
    rule_set left_out = rules_at(self, place);
    return rule_set_has(&left_out, COPROTO_FRM_15);
}
