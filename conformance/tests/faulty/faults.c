/* Plants the fault that $RELAY_FAULT names in the reference relay of an otherwise ordinary relaycheck. The
 * linker puts these functions between the relay and its transport, simulated or real. */
#include "support/text.h"

#include <coproto/message.h>
#include <coproto/relay.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap sets these names. */
coproto_relay *__real_coproto_relay_new_for_messages(const coproto_relay_config *config,
                                                     coproto_message_sender *send);
coproto_relay *__wrap_coproto_relay_new_for_messages(const coproto_relay_config *config,
                                                     coproto_message_sender *send);
void __real_coproto_relay_receive(coproto_relay *relay, uint32_t id, const char *bytes, size_t length,
                                  coproto_time now);
void __wrap_coproto_relay_receive(coproto_relay *relay, uint32_t id, const char *bytes, size_t length,
                                  coproto_time now);

static coproto_message_sender *_Atomic send_on;

static bool has_fault(const char *name) {
    const char *chosen = getenv("RELAY_FAULT");
    return chosen != NULL && strcmp(chosen, name) == 0;
}

static bool mentions(const char *bytes, size_t length, const char *word) {
    return memmem(bytes, length, word, strlen(word)) != NULL;
}

static void send_wrongly(void *connection, const char *bytes, size_t length, coproto_delivery delivery) {
    if (has_fault("dies-at-once")) {
        _Exit(EXIT_FAILURE);
    }
    text message = {0};
    text_add(&message, bytes, length);
    coproto_header header;
    if (has_fault("numbers-fall") && coproto_header_read(bytes, length, &header) == NULL) {
        coproto_header_write((coproto_header){header.type, 0 - header.number}, message.bytes);
    }
    if (has_fault("hits-are-unreliable") && mentions(bytes, length, "combatHit")) {
        delivery = COPROTO_UNRELIABLE_SEQUENCED;
    }
    if (!(has_fault("drops-aiming-players") && mentions(bytes, length, "aimPitch"))) {
        send_on(connection, message.bytes, length,
                has_fault("all-are-reliable") ? COPROTO_RELIABLE : delivery);
    }
    text_free(&message);
}

coproto_relay *__wrap_coproto_relay_new_for_messages(const coproto_relay_config *config,
                                                     coproto_message_sender *send) {
    send_on = send;
    return __real_coproto_relay_new_for_messages(config, send_wrongly);
}

void __wrap_coproto_relay_receive(coproto_relay *relay, uint32_t id, const char *bytes, size_t length,
                                  coproto_time now) {
    size_t skipped = has_fault("ignores-headers") ? coproto_header_length(bytes, length) : 0;
    if (!has_fault("needs-an-lf") || (length > 0 && bytes[length - 1] == '\n')) {
        __real_coproto_relay_receive(relay, id, bytes + skipped, length - skipped, now);
    }
}
/* NOLINTEND(bugprone-reserved-identifier) */
