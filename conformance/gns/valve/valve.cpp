/* The library's headers are C++, even those of its flat interface. */
#include "gns/gns.h"

#include <steam/isteamnetworkingutils.h>
#include <steam/steamnetworkingsockets.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>

/* The library exports these two, but its headers leave them out. They are its only way to wait for a message:
 * with its own thread, a program has to keep asking. */
STEAMNETWORKINGSOCKETS_INTERFACE void SteamNetworkingSockets_SetManualPollMode(bool is_manual);
STEAMNETWORKINGSOCKETS_INTERFACE void SteamNetworkingSockets_Poll(int most_milliseconds);

static_assert(GNS_LONGEST_MESSAGE == k_cbMaxSteamNetworkingSocketsMessageSizeSend);

struct gns_socket {
    uint32 handle;
    bool is_listener;
    gns_waker waker;
    coproto_address source{};
    gns_input end = GNS_NOTHING;
    SteamNetworkingMessage_t *in_hand = nullptr;
    std::deque<SteamNetworkingMessage_t *> messages{};
    std::deque<gns_socket *> accepted{};
};

namespace {

constexpr int POLL_MILLISECONDS = 100;
/* A client's lines are paced by the runner, so the library is not to hold them up. */
constexpr int32 CLIENT_SEND_RATE = 16 << 20;
constexpr int32 CLIENT_SEND_BUFFER = 64 << 20;
/* It has to hold the longest legal message. */
constexpr int32 SMALL_RECEIVE_BUFFER = 72 << 10;

using guard = std::lock_guard<std::mutex>;

struct module_state {
    ISteamNetworkingSockets *library = SteamNetworkingSockets();
    HSteamNetPollGroup readers = library->CreatePollGroup();
    std::mutex lock; /* of the maps, and of their sockets' queues and ends */
    std::unordered_map<uint32, gns_socket *> connections, listeners;
    std::atomic<bool> is_stopping{false};
    std::thread worker;
};

module_state *state;

gns_socket *find(const std::unordered_map<uint32, gns_socket *> &sockets, uint32 handle) {
    auto found = sockets.find(handle);
    return found != sockets.end() ? found->second : nullptr;
}

void wake(const gns_socket *socket) {
    socket->waker.wake(socket->waker.user);
}

gns_socket *add_connection(HSteamNetConnection handle, gns_waker waker) {
    state->library->SetConnectionPollGroup(handle, state->readers);
    return state->connections[handle] = new gns_socket{handle, false, waker};
}

void on_status(SteamNetConnectionStatusChangedCallback_t *change) {
    const SteamNetConnectionInfo_t &now = change->m_info;
    gns_socket *listener = find(state->listeners, now.m_hListenSocket);
    gns_socket *connection = find(state->connections, change->m_hConn);
    if (connection != nullptr) {
        connection->end = now.m_eState == k_ESteamNetworkingConnectionState_ClosedByPeer ? GNS_CLOSED
                          : now.m_eState == k_ESteamNetworkingConnectionState_ProblemDetectedLocally
                              ? GNS_TIMED_OUT
                              : connection->end;
        wake(connection);
    } else if (listener != nullptr && now.m_eState == k_ESteamNetworkingConnectionState_Connecting) {
        connection = add_connection(change->m_hConn, listener->waker);
        std::memcpy(connection->source.bytes, now.m_addrRemote.m_ipv6, sizeof connection->source.bytes);
        /* If that fails, the connection has ended already, and a callback says so. */
        state->library->AcceptConnection(change->m_hConn);
        listener->accepted.push_back(connection);
        wake(listener);
    }
}

void work() {
    while (!state->is_stopping) {
        SteamNetworkingSockets_Poll(POLL_MILLISECONDS);
        guard held(state->lock);
        SteamNetworkingMessage_t *message = nullptr;
        while (state->library->ReceiveMessagesOnPollGroup(state->readers, &message, 1) == 1) {
            gns_socket *connection = state->connections.at(message->m_conn);
            connection->messages.push_back(message);
            wake(connection);
        }
        state->library->RunCallbacks();
    }
}

void impair(double loss_percent, unsigned lag_milliseconds, bool on_receiving_too) {
    ISteamNetworkingUtils *settings = SteamNetworkingUtils();
    auto loss = static_cast<float>(loss_percent);
    auto lag = static_cast<int32>(lag_milliseconds);
    settings->SetGlobalConfigValueFloat(k_ESteamNetworkingConfig_FakePacketLoss_Send, loss);
    settings->SetGlobalConfigValueInt32(k_ESteamNetworkingConfig_FakePacketLag_Send, lag);
    settings->SetGlobalConfigValueFloat(k_ESteamNetworkingConfig_FakePacketLoss_Recv,
                                        on_receiving_too ? loss : 0);
    settings->SetGlobalConfigValueInt32(k_ESteamNetworkingConfig_FakePacketLag_Recv,
                                        on_receiving_too ? lag : 0);
}

gns_socket *listen_on(coproto_address host, uint16_t port, gns_waker waker) {
    SteamNetworkingIPAddr address{};
    address.SetIPv6(host.bytes, port);
    guard held(state->lock);
    HSteamListenSocket handle = state->library->CreateListenSocketIP(address, 0, nullptr);
    if (handle == k_HSteamListenSocket_Invalid) {
        return nullptr;
    }
    return state->listeners[handle] = new gns_socket{handle, true, waker};
}

gns_socket *accept_from(gns_socket *listener, coproto_address *source) {
    guard held(state->lock);
    if (listener->accepted.empty()) {
        return nullptr;
    }
    gns_socket *connection = listener->accepted.front();
    listener->accepted.pop_front();
    *source = connection->source;
    return connection;
}

gns_socket *connect_to(uint16_t port, bool small_buffer, gns_waker waker) {
    SteamNetworkingIPAddr address{};
    address.SetIPv4(0x7F000001, port);
    std::array<SteamNetworkingConfigValue_t, 4> options{};
    options[0].SetInt32(k_ESteamNetworkingConfig_SendRateMin, CLIENT_SEND_RATE);
    options[1].SetInt32(k_ESteamNetworkingConfig_SendRateMax, CLIENT_SEND_RATE);
    options[2].SetInt32(k_ESteamNetworkingConfig_SendBufferSize, CLIENT_SEND_BUFFER);
    options[3].SetInt32(k_ESteamNetworkingConfig_RecvBufferSize, SMALL_RECEIVE_BUFFER);
    guard held(state->lock);
    HSteamNetConnection handle =
        state->library->ConnectByIPAddress(address, small_buffer ? 4 : 3, options.data());
    return handle != k_HSteamNetConnection_Invalid ? add_connection(handle, waker) : nullptr;
}

/* Nagle's algorithm would hold each message back for 5 ms. */
bool send_on(gns_socket *connection, const char *bytes, size_t length, coproto_delivery delivery) {
    int flags = k_nSteamNetworkingSend_NoNagle | k_nSteamNetworkingSend_UseCurrentThread |
                (delivery == COPROTO_RELIABLE ? k_nSteamNetworkingSend_Reliable : 0);
    return state->library->SendMessageToConnection(connection->handle, bytes, static_cast<uint32>(length),
                                                   flags, nullptr) == k_EResultOK;
}

gns_input receive_from(gns_socket *connection, gns_message *message) {
    guard held(state->lock);
    SteamNetworkingMessage_t *&next = connection->in_hand;
    if (next != nullptr) {
        next->Release();
        next = nullptr;
    }
    if (!connection->messages.empty()) {
        next = connection->messages.front();
        connection->messages.pop_front();
    } else if (state->library->ReceiveMessagesOnConnection(connection->handle, &next, 1) != 1) {
        return connection->end;
    }
    bool is_reliable = (next->m_nFlags & k_nSteamNetworkingSend_Reliable) != 0;
    *message = {next->m_cbSize > 0 ? static_cast<const char *>(next->m_pData) : "",
                static_cast<size_t>(next->m_cbSize),
                is_reliable ? COPROTO_RELIABLE : COPROTO_UNRELIABLE_SEQUENCED};
    return GNS_MESSAGE;
}

void set_reading(gns_socket *connection, bool reading) {
    state->library->SetConnectionPollGroup(connection->handle,
                                           reading ? state->readers : k_HSteamNetPollGroup_Invalid);
}

gns_progress progress_of(gns_socket *connection) {
    SteamNetConnectionRealTimeStatus_t status{};
    state->library->GetConnectionRealTimeStatus(connection->handle, &status, 0, nullptr);
    if (status.m_eState != k_ESteamNetworkingConnectionState_Connected) {
        return status.m_eState == k_ESteamNetworkingConnectionState_Connecting ? GNS_CONNECTING : GNS_ENDED;
    }
    bool is_sending =
        status.m_cbPendingUnreliable + status.m_cbPendingReliable + status.m_cbSentUnackedReliable > 0;
    return is_sending ? GNS_SENDING : GNS_ALL_ACKNOWLEDGED;
}

void free_connection(gns_socket *connection, bool linger) {
    state->library->SetConnectionPollGroup(connection->handle, k_HSteamNetPollGroup_Invalid);
    state->library->CloseConnection(connection->handle, 0, nullptr, linger);
    state->connections.erase(connection->handle);
    for (SteamNetworkingMessage_t *unread : connection->messages) {
        unread->Release();
    }
    if (connection->in_hand != nullptr) {
        connection->in_hand->Release();
    }
    delete connection;
}

void close_socket(gns_socket *socket, bool linger) {
    guard held(state->lock);
    if (!socket->is_listener) {
        free_connection(socket, linger);
        return;
    }
    for (gns_socket *waiting : socket->accepted) {
        free_connection(waiting, false);
    }
    state->library->CloseListenSocket(socket->handle);
    state->listeners.erase(socket->handle);
    delete socket;
}

/* Before the library's own static objects go. */
void stop() {
    state->is_stopping = true;
    state->worker.join();
    GameNetworkingSockets_Kill();
}

} // namespace

const gns_library *gns_open(char error[GNS_ERROR_SIZE]) {
    static const gns_library CALLS = {impair,       listen_on,   accept_from, connect_to,  send_on,
                                      receive_from, set_reading, progress_of, close_socket};
    static SteamNetworkingErrMsg cause;
    static std::once_flag once;
    std::call_once(once, [] {
        SteamNetworkingSockets_SetManualPollMode(true);
        if (GameNetworkingSockets_Init(nullptr, cause)) {
            SteamNetworkingUtils()->SetGlobalCallback_SteamNetConnectionStatusChanged(on_status);
            state = new module_state;
            state->worker = std::thread(work);
            std::atexit(stop);
        }
    });
    std::snprintf(error, GNS_ERROR_SIZE, "GameNetworkingSockets cannot start: %.900s", cause);
    return state != nullptr ? &CALLS : nullptr;
}
