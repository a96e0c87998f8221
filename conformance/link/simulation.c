#include "link/simulation.h"

#include "link/addresses.h"

#define EVENT_GAP (COPROTO_MILLISECOND / 1000)
#define EPOCH 1780000000.0

static simulation simulation_new(const link_transport *transport, const target *relay,
                                 coproto_relay *made_relay) {
    simulation made = {.base = {.transport = transport,
                                .epoch = EPOCH,
                                .has_addresses = !relay->one_address,
                                .system_address = "127.0.0.1"},
                       .relay = made_relay};
    memory_require(made.relay != NULL);
    return made;
}

simulation simulation_of_stream(const link_transport *transport, const target *relay,
                                void (*send)(void *connection, const char *bytes, size_t length),
                                void (*close)(void *connection)) {
    coproto_relay_config config = {relay->limits, EPOCH, send, close};
    return simulation_new(transport, relay, coproto_relay_new(&config));
}

simulation simulation_of_messages(const link_transport *transport, const target *relay,
                                  coproto_message_sender *send, void (*close)(void *connection)) {
    coproto_relay_config config = {relay->limits, EPOCH, NULL, close};
    return simulation_new(transport, relay, coproto_relay_new_for_messages(&config, send));
}

uint32_t simulation_accept(simulation *self, uint32_t address, void *connection) {
    coproto_address source = {{0}};
    memcpy(source.bytes, &address, sizeof address);
    return coproto_relay_open(self->relay, source, connection, self->now);
}

coproto_time simulation_now(relay_link *link) {
    return ((simulation *)link)->now;
}

uint32_t simulation_new_address(relay_link *link) {
    return loopback_address_at(((simulation *)link)->addresses_used++);
}

void simulation_after_event(relay_link *link) {
    ((simulation *)link)->now += EVENT_GAP;
}
