/* Prints the fuzz dictionary: the names and bounds in the descriptors, and JSON's own words. */
#include <coproto/extensions.h>
#include <math.h>
#include <stdio.h>

static void print_bounds(const coproto_check *check) {
    const coproto_zone *zone = check != NULL ? check->zones : NULL;
    for (; zone != NULL && (isfinite(zone->least) || isfinite(zone->most)); zone++) {
        printf("\"%.12g\"\n\"%.12g\"\n", zone->least, zone->most);
    }
}

/* The engines take no longer word. */
static void print_sample(const char *sample) {
    enum { LONGEST_WORD = 64 };
    putchar('"');
    for (size_t i = 0; sample[i] != '\0' && i < LONGEST_WORD; i++) {
        printf(sample[i] == '"' || sample[i] == '\\' ? "\\%c" : "%c", sample[i]);
    }
    puts("\"");
}

static void print_fields(const coproto_descriptor *descriptor) {
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        print_bounds(field->from_client);
        if (field->name != NULL) {
            printf("\"\\\"%s\\\":\"\n", field->name);
        }
        const coproto_tree *tree = field->from_client != NULL ? field->from_client->tree : NULL;
        for (size_t i = 0; tree != NULL && tree->samples[i] != NULL; i++) {
            print_sample(tree->samples[i]);
        }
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
    coproto_extension_set all = 0;
    size_t count = 0;
    while (coproto_extension_at(count) != NULL) {
        all |= 1U << count++;
    }
    coproto_use_extensions(all);
    COPROTO_FOR_EACH_TYPE(type) {
        const coproto_descriptor *descriptor = coproto_describe(type);
        printf("\"{\\\"type\\\":\\\"%s\\\"\"\n", descriptor->name);
        print_fields(descriptor);
    }
    return 0;
}
