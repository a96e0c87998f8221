/* Prints the fuzz dictionary: the names and bounds in the descriptors, and JSON's own words. */
#include <coproto/descriptor.h>
#include <math.h>
#include <stdio.h>

static void print_bounds(const coproto_check *check) {
    const coproto_zone *zone = check != NULL ? check->zones : NULL;
    for (; zone != NULL && (isfinite(zone->least) || isfinite(zone->most)); zone++) {
        printf("\"%.12g\"\n\"%.12g\"\n", zone->least, zone->most);
    }
}

static void print_fields(const coproto_descriptor *descriptor) {
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        print_bounds(field->from_client);
    }
    if (descriptor->entries != NULL) {
        print_fields(descriptor->entries);
    }
}

int main(void) {
    static const char *const WORDS[] = {"null",  "true",      "false",     "NaN",       "-Infinity",
                                        "1e999", "\\\\u0000", "\\\\ud83d", "\\\\ude00", "\\xef\\xbb\\xbf",
                                        "/*",    "*/",        "//",        "0x",        "\\x0d\\x0a"};
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++) {
        printf("\"%s\"\n", WORDS[i]);
    }
    for (coproto_member member = 0; member < COPROTO_MEMBER_COUNT; member++) {
        printf("\"\\\"%s\\\":\"\n", coproto_member_name(member));
    }
    for (int type = 0; type < COPROTO_KNOWN_TYPES; type++) {
        const coproto_descriptor *descriptor = &coproto_descriptors[type];
        printf("\"{\\\"type\\\":\\\"%s\\\"\"\n", descriptor->name);
        print_fields(descriptor);
    }
    return 0;
}
