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
    size_t tree_bytes;
    alignas(json_node) unsigned char tree[];
};

coproto_workspace *coproto_workspace_of_size(size_t bytes) {
    bytes -= bytes % alignof(json_node);
    coproto_workspace *made = bytes < SIZE_MAX - sizeof *made ? calloc(1, sizeof *made + bytes) : NULL;
    if (made != NULL) {
        made->tree_bytes = bytes;
    }
    return made;
}

coproto_workspace *coproto_workspace_new(void) {
    return coproto_workspace_of_size(TREE_BYTES);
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
    json_arena arena = {workspace->tree, workspace->tree_bytes};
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
