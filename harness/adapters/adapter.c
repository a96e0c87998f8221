/* Lets `relaycheck parser` test libcoproto. */
#include <coproto/limits.h>
#include <coproto/packet.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    static char digits[2 * COPROTO_MAX_LINE + 2];
    static char line[COPROTO_MAX_LINE];
    while (fgets(digits, sizeof digits, stdin) != NULL) {
        size_t length = 0;
        for (const char *at = digits; at[0] != '\0' && at[1] != '\0'; at += 2) {
            line[length++] = (char)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
        }
        coproto_packet packet;
        if (!coproto_validate(line, length, COPROTO_FROM_CLIENT, &packet)) {
            return EXIT_FAILURE;
        }
        puts(packet.usable ? "accept" : "reject");
        fflush(stdout);
        coproto_packet_free(&packet);
    }
    return EXIT_SUCCESS;
}
