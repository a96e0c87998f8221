#include "generator/own_packets.h"

#include "dialect/own_type.h"
#include "shape/edges.h"
#include "shape/examples.h"

#include <coproto/json.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_OBJECT = 8192 };

static char *draw_edge(const shape *content, random_source *source) {
    edge_list edges = edges_of_object(content, source);
    const char *value = edges.count > 0 ? edges.items[random_below(source, edges.count)].value : NULL;
    char *object = value != NULL ? string_printf("%s", value) : NULL;
    edges_free(&edges);
    return object;
}

bool own_packets_add_members(coproto_type type, bool at_an_edge, random_source *source, draft *packet) {
    const shape *content = own_type_of(type)->content;
    char *drawn = at_an_edge ? draw_edge(content, source) : example_of(content, source);
    const char *object = drawn != NULL && strlen(drawn) <= LONGEST_OBJECT ? drawn : "{}";
    coproto_json json;
    memory_require(coproto_json_read(object, strlen(object), &json));
    for (const cJSON *member = json.tree->child; member != NULL; member = member->next) {
        text value = {0};
        example_add_tree(&value, member);
        draft_add(packet, member->string, "%s", value.bytes);
        text_free(&value);
    }
    bool fits = shape_fit_of(content, json.tree, false).fate == COPROTO_MUST_ACCEPT;
    cJSON_Delete(json.tree);
    free(drawn);
    return fits;
}
