/* The user's parser and the reference validator agree wherever a MUST decides. */
#include "own_parser/own_parser.h"
#include "targets/target.h"

#include <coproto/packet.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (memchr(data, '\n', size) != NULL) {
        return 0;
    }
    coproto_packet packet;
    REQUIRE(coproto_validate((const char *)data, size, COPROTO_FROM_CLIENT, &packet));
    bool accepted = own_parser_accepts((const char *)data, size);
    /* Only a SHOULD asks a relay to take keepAlive, and a client's disconnect may end its session. */
    bool is_open = packet.type == COPROTO_KEEP_ALIVE;
    if (accepted && packet.members.fate == COPROTO_MUST_REJECT && packet.issue_count > 0 &&
        packet.type != COPROTO_DISCONNECT) {
        const coproto_issue *issue = &packet.issues[0];
        fprintf(stderr, "property broken: your parser accepts what %s rejects: %s %s\n",
                coproto_rule_id(issue->rule), issue->path, issue->message);
        abort();
    }
    if (!accepted && packet.members.fate == COPROTO_MUST_ACCEPT && !is_open) {
        fprintf(stderr, "property broken: your parser rejects a valid %s\n", coproto_type_name(packet.type));
        abort();
    }
    coproto_packet_free(&packet);
    return 0;
}
