/* Validates line after line, with each tree in the same memory. */
#include "json_reader.h"
#include "validator.h"

#include <stdlib.h>

/* Room for a snapshot of 64 entries, with as many unknown members as known ones. A larger tree is allocated.
 */
enum { TREE_BYTES = 200 * 1024 };

struct coproto_workspace {
    coproto_packet packet;
    bool holds_tree;
    alignas(json_node) unsigned char tree[TREE_BYTES];
};

coproto_workspace *coproto_workspace_new(void) {
    return calloc(1, sizeof(coproto_workspace));
}

static void forget_packet(coproto_workspace *workspace) {
    if (workspace->holds_tree) {
        workspace->packet.json = NULL;
    }
    coproto_packet_free(&workspace->packet);
}

const coproto_packet *coproto_validate_in(coproto_workspace *workspace, const char *text, size_t length,
                                          coproto_direction from) {
    forget_packet(workspace);
    coproto_json json;
    json_arena arena = {workspace->tree, sizeof workspace->tree};
    workspace->holds_tree = coproto_json_read_in(arena, text, length, &json);
    bool succeeded = workspace->holds_tree ? coproto_judge_json(&json, length, from, &workspace->packet)
                                           : coproto_validate(text, length, from, &workspace->packet);
    return succeeded ? &workspace->packet : NULL;
}

void coproto_workspace_free(coproto_workspace *workspace) {
    if (workspace != NULL) {
        forget_packet(workspace);
        free(workspace);
    }
}
