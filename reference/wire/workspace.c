/* Validates line after line, without allocating a tree for those in ordinary JSON. */
#include "plain_json.h"
#include "validator.h"

#include <stdlib.h>

struct coproto_workspace {
    coproto_packet packet;
    plain_json_storage storage;
};

coproto_workspace *coproto_workspace_new(void) {
    return calloc(1, sizeof(coproto_workspace));
}

static void forget_packet(coproto_workspace *workspace) {
    if (workspace->packet.json == workspace->storage.values) {
        workspace->packet.json = NULL;
    }
    coproto_packet_free(&workspace->packet);
}

const coproto_packet *coproto_validate_in(coproto_workspace *workspace, const char *text, size_t length,
                                          coproto_direction from) {
    forget_packet(workspace);
    coproto_json json;
    bool succeeded = coproto_plain_json_read(&workspace->storage, text, length, &json)
                         ? coproto_judge_json(&json, length, from, &workspace->packet)
                         : coproto_validate(text, length, from, &workspace->packet);
    return succeeded ? &workspace->packet : NULL;
}

void coproto_workspace_free(coproto_workspace *workspace) {
    if (workspace != NULL) {
        forget_packet(workspace);
        free(workspace);
    }
}
