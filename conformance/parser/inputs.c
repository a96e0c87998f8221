#include "parser/inputs.h"

#include "dialect/own_type.h"
#include "parser/expectation.h"
#include "parser/mutation.h"
#include "script/built_in_vectors.h"
#include "script/embedded.h"
#include "shape/edges.h"
#include "shape/examples.h"

#include <stdlib.h>
#include <string.h>

#define CORPUS_FOLDER "corpus/fuzz/"

enum { LONGEST_SEED = 600, EXAMPLES_OF_A_TYPE = 20 };

static void add_fixed(input_supply *supply, const char *bytes, size_t length) {
    text input = {0};
    text_add(&input, bytes, length);
    if (!input_is_line(&input)) {
        text_free(&input);
        return;
    }
    if (length <= LONGEST_SEED && expectation_of(&input, NULL).accepts) {
        LIST_ADD(supply->valid, supply->fixed.count);
    } else if (length <= LONGEST_SEED) {
        LIST_ADD(supply->invalid, supply->fixed.count);
    }
    LIST_ADD(supply->fixed, input);
}

static void add_vector(void *supply, const written_vector *vector) {
    add_fixed(supply, vector->line->bytes, vector->line->length);
}

static void add_own_packet(input_supply *supply, const own_type *type, const char *object) {
    text line = {0};
    if (object != NULL) {
        own_type_add_packet(type, "2", object, &line);
        add_fixed(supply, line.bytes, line.length);
    }
    text_free(&line);
}

static void add_own_type(input_supply *supply, const own_type *type) {
    random_source source = {0};
    for (int i = 0; i < EXAMPLES_OF_A_TYPE; i++) {
        char *object = example_of(type->content, &source);
        add_own_packet(supply, type, object);
        free(object);
    }
    edge_list edges = edges_of_object(type->content, &source);
    for (size_t i = 0; i < edges.count; i++) {
        add_own_packet(supply, type, edges.items[i].value);
    }
    edges_free(&edges);
}

bool inputs_init(input_supply *supply, uint32_t seed, text *error) {
    *supply = (input_supply){.source = {seed}};
    bool is_read = built_in_vectors_visit(add_vector, supply, error);
    COPROTO_FOR_EACH_TYPE(type) {
        if (coproto_is_declared(type)) {
            add_own_type(supply, own_type_of(type));
        }
    }
    for (const embedded_file *file = EMBEDDED_FILES; file->path != NULL; file++) {
        if (strncmp(file->path, CORPUS_FOLDER, strlen(CORPUS_FOLDER)) == 0) {
            add_fixed(supply, file->bytes,
                      file->length - (file->length > 0 && file->bytes[file->length - 1] == '\n'));
        }
    }
    return is_read;
}

static void copy_fixed(const input_supply *supply, size_t index, text *input) {
    text_clear(input);
    text_add(input, supply->fixed.items[index].bytes, supply->fixed.items[index].length);
}

/* Most start from a valid line, where one change decides the answer. */
void inputs_next(input_supply *supply, text *input) {
    random_source *source = &supply->source;
    if (supply->given++ < supply->fixed.count) {
        copy_fixed(supply, supply->given - 1, input);
        return;
    }
    do {
        copy_fixed(supply,
                   random_one_in(source, 5)
                       ? supply->invalid.items[random_below(source, supply->invalid.count)]
                       : supply->valid.items[random_below(source, supply->valid.count)],
                   input);
        do {
            mutation_apply(input, source);
        } while (random_one_in(source, 3));
    } while (!input_is_line(input));
}

void inputs_free(input_supply *supply) {
    for (size_t i = 0; i < supply->fixed.count; i++) {
        text_free(&supply->fixed.items[i]);
    }
    free(supply->fixed.items);
    free(supply->valid.items);
    free(supply->invalid.items);
}
