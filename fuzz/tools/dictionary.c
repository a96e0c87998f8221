/* Prints the fuzz dictionary: the names and bounds of the packet tables, and JSON's own words. */
#include <coproto/tables.h>
#include <math.h>
#include <stdio.h>

static void print_bounds(const coproto_check *check) {
    const coproto_zone *zone = check != NULL ? check->zones : NULL;
    for (; zone != NULL && (isfinite(zone->least) || isfinite(zone->most)); zone++) {
        printf("\"%.12g\"\n\"%.12g\"\n", zone->least, zone->most);
    }
}

int main(void) {
    static const char *const WORDS[] = {"null",  "true",      "false",     "NaN",       "-Infinity",
                                        "1e999", "\\\\u0000", "\\\\ud83d", "\\\\ude00", "\\xef\\xbb\\xbf",
                                        "/*",    "*/",        "//",        "0x",        "\\x0d\\x0a"};
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++) {
        printf("\"%s\"\n", WORDS[i]);
    }
    for (int member = 0; member < COPROTO_MEMBER_COUNT; member++) {
        printf("\"\\\"%s\\\":\"\n", coproto_member_names[member]);
    }
    for (int type = 0; type < COPROTO_KNOWN_TYPES; type++) {
        const coproto_layout *layout = &coproto_layouts[type];
        printf("\"{\\\"type\\\":\\\"%s\\\"\"\n", layout->name);
        for (size_t i = 0; i < layout->field_count; i++) {
            print_bounds(layout->fields[i].from_client);
        }
    }
    return 0;
}
