#include "pcap/segment.h"

enum { LEAST_ETHERNET = 14, LEAST_IPV4 = 20, LEAST_IPV6 = 40, LEAST_TCP = 20, TCP_UP_TO_WINDOW = 16 };
enum { UDP_HEADER = 8, VXLAN_HEADER = 8, TIMESTAMP_OPTION = 8, MOST_LAYERS = 32 };

/* What a header holds: an EtherType, or one of these. */
enum {
    HOLDS_IPV4 = 0x0800,
    HOLDS_ETHERNET = 0x6558,
    HOLDS_IPV6 = 0x86DD,
    HOLDS_IP_PROTOCOL = 0x10000, /* plus its number */
    HOLDS_HOP_OPTIONS = HOLDS_IP_PROTOCOL + 0,
    HOLDS_INNER_IPV4 = HOLDS_IP_PROTOCOL + 4,
    HOLDS_TCP = HOLDS_IP_PROTOCOL + 6,
    HOLDS_UDP = HOLDS_IP_PROTOCOL + 17,
    HOLDS_INNER_IPV6 = HOLDS_IP_PROTOCOL + 41,
    HOLDS_ROUTING = HOLDS_IP_PROTOCOL + 43,
    HOLDS_GRE = HOLDS_IP_PROTOCOL + 47,
    HOLDS_DESTINATION_OPTIONS = HOLDS_IP_PROTOCOL + 60,
    HOLDS_NOTHING_KNOWN = 0x20000,
    HOLDS_DATAGRAM, /* of UDP, and no tunnel's */
    HOLDS_TOO_LITTLE
};

typedef struct {
    const uint8_t *bytes;
    size_t at, captured;
    size_t end; /* of the innermost packet so far, on the wire */
    segment *parsed;
} unwrapping;

static uint16_t read16(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static uint32_t read32(const uint8_t *bytes) {
    return (uint32_t)read16(bytes) << 16 | read16(bytes + 2);
}

static bool has_bytes(const unwrapping *self, size_t count) {
    return self->at + count <= self->captured;
}

/* A header of a fixed size, with an EtherType in it. */
static unsigned pass_typed(unwrapping *self, size_t size, size_t type_at) {
    if (!has_bytes(self, size)) {
        return HOLDS_TOO_LITTLE;
    }
    self->at += size;
    return read16(self->bytes + self->at - size + type_at);
}

/* A length of 0 means that the network card was to cut the packet up. Fragments are passed over, and so show
 * as gaps. */
static unsigned pass_ip(unwrapping *self) {
    bool is_version_4 = has_bytes(self, LEAST_IPV4) && self->bytes[self->at] >> 4 == 4;
    if (!is_version_4 && !has_bytes(self, LEAST_IPV6)) {
        return HOLDS_TOO_LITTLE;
    }
    const uint8_t *ip = self->bytes + self->at;
    segment *parsed = self->parsed;
    parsed->from = parsed->to = (segment_end){.version = ip[0] >> 4};
    if (is_version_4) {
        memcpy(parsed->from.address, ip + 12, 4);
        memcpy(parsed->to.address, ip + 16, 4);
        self->end = read16(ip + 2) != 0 ? self->at + read16(ip + 2) : self->end;
        self->at += (size_t)(ip[0] & 15) * 4;
        bool is_whole = (ip[0] & 15) >= 5 && (read16(ip + 6) & 0x3FFF) == 0;
        return is_whole ? HOLDS_IP_PROTOCOL + (unsigned)ip[9] : HOLDS_NOTHING_KNOWN;
    }
    memcpy(parsed->from.address, ip + 8, 16);
    memcpy(parsed->to.address, ip + 24, 16);
    self->at += LEAST_IPV6;
    self->end = read16(ip + 4) != 0 ? self->at + read16(ip + 4) : self->end;
    return ip[0] >> 4 == 6 ? HOLDS_IP_PROTOCOL + (unsigned)ip[6] : HOLDS_NOTHING_KNOWN;
}

/* VXLAN has its own port and that of Linux, and Geneve a third. */
static unsigned pass_udp(unwrapping *self) {
    if (!has_bytes(self, UDP_HEADER + VXLAN_HEADER)) {
        return HOLDS_DATAGRAM;
    }
    const uint8_t *tunnel = self->bytes + self->at + UDP_HEADER;
    uint16_t port = read16(self->bytes + self->at + 2);
    self->at += UDP_HEADER + VXLAN_HEADER;
    if (port == 6081) {
        self->at += (size_t)(tunnel[0] & 63) * 4;
        return read16(tunnel + 2);
    }
    return port == 4789 || port == 8472 ? HOLDS_ETHERNET : HOLDS_DATAGRAM;
}

/* A checksum, a key and a sequence number are optional. */
static unsigned pass_gre(unwrapping *self) {
    unsigned flags = has_bytes(self, 1) ? self->bytes[self->at] : 0;
    return pass_typed(self, (size_t)4 * (1 + (flags >> 7 & 1) + (flags >> 5 & 1) + (flags >> 4 & 1)), 2);
}

static unsigned pass_extension(unwrapping *self) {
    if (!has_bytes(self, 2)) {
        return HOLDS_TOO_LITTLE;
    }
    const uint8_t *header = self->bytes + self->at;
    self->at += (size_t)(header[1] + 1) * 8;
    return HOLDS_IP_PROTOCOL + (unsigned)header[0];
}

static unsigned pass_header(unwrapping *self, unsigned held) {
    switch (held) {
    case HOLDS_ETHERNET:
        return pass_typed(self, LEAST_ETHERNET, 12);
    case 0x8100: /* the three kinds of VLAN tag */
    case 0x88A8:
    case 0x9100:
        return pass_typed(self, 4, 2);
    case HOLDS_IPV4:
    case HOLDS_IPV6:
        return pass_ip(self);
    case HOLDS_INNER_IPV4:
    case HOLDS_INNER_IPV6:
        return HOLDS_IPV4;
    case HOLDS_HOP_OPTIONS:
    case HOLDS_ROUTING:
    case HOLDS_DESTINATION_OPTIONS:
        return pass_extension(self);
    case HOLDS_UDP:
        return pass_udp(self);
    case HOLDS_GRE:
        return pass_gre(self);
    default:
        return HOLDS_NOTHING_KNOWN;
    }
}

/* Returns false if the link type is not known. An IP header tells its own version. */
static bool pass_link(unwrapping *self, unsigned link_type, unsigned *held) {
    enum { BSD_LOOPBACK = 0, ETHERNET = 1, RAW = 101, LOOPBACK = 108, COOKED = 113, COOKED_2 = 276 };
    enum { OLD_RAW = 12, OPENBSD_RAW = 14, RAW_IPV4 = 228, RAW_IPV6 = 229 };
    *held = HOLDS_IPV4;
    switch (link_type) {
    case ETHERNET:
        *held = HOLDS_ETHERNET;
        return true;
    case COOKED:
    case COOKED_2:
        *held = link_type == COOKED ? pass_typed(self, 16, 14) : pass_typed(self, 20, 0);
        return true;
    case BSD_LOOPBACK:
    case LOOPBACK:
        self->at = 4;
        return true;
    default:
        return link_type == RAW || link_type == OLD_RAW || link_type == OPENBSD_RAW ||
               link_type == RAW_IPV4 || link_type == RAW_IPV6;
    }
}

static uint32_t tick_in(const uint8_t *tcp, size_t size) {
    for (size_t at = LEAST_TCP; at + 6 <= size && tcp[at] != 0; at += tcp[at] == 1 ? 1 : tcp[at + 1]) {
        if (tcp[at] == TIMESTAMP_OPTION) {
            return read32(tcp + at + 2);
        }
        if (tcp[at] != 1 && tcp[at + 1] == 0) {
            break;
        }
    }
    return 0;
}

static frame_kind read_tcp(const unwrapping *self) {
    if (!has_bytes(self, TCP_UP_TO_WINDOW)) {
        return FRAME_CUT_SHORT;
    }
    const uint8_t *tcp = self->bytes + self->at;
    size_t header = (size_t)(tcp[12] >> 4) * 4;
    size_t start = self->at + header;
    if (header < LEAST_TCP || start > self->end) {
        return FRAME_OTHER;
    }
    segment *parsed = self->parsed;
    parsed->from.port = read16(tcp);
    parsed->to.port = read16(tcp + 2);
    parsed->flags = tcp[13];
    parsed->sequence = read32(tcp + 4) + segment_has(parsed, SEGMENT_SYN);
    parsed->acknowledged = read32(tcp + 8);
    parsed->window_is_shut = read16(tcp + 14) == 0;
    parsed->tick = has_bytes(self, header) ? tick_in(tcp, header) : 0;
    parsed->length = self->end - start;
    size_t stored_end = self->captured < self->end ? self->captured : self->end;
    parsed->captured = stored_end > start ? stored_end - start : 0;
    parsed->bytes = (const char *)(parsed->captured > 0 ? self->bytes + start : self->bytes);
    return FRAME_TCP;
}

frame_kind segment_parse(const frame *whole, segment *parsed) {
    unwrapping self = {whole->bytes, 0, whole->captured, whole->length, parsed};
    unsigned held = HOLDS_NOTHING_KNOWN;
    if (!pass_link(&self, whole->link_type, &held)) {
        return FRAME_UNKNOWN_LINK;
    }
    for (int layers = 0; layers < MOST_LAYERS && held != HOLDS_TCP && held < HOLDS_NOTHING_KNOWN; layers++) {
        held = pass_header(&self, held);
    }
    parsed->time = whole->stamp;
    frame_kind kind = held == HOLDS_TCP          ? read_tcp(&self)
                      : held == HOLDS_DATAGRAM   ? FRAME_UDP
                      : held == HOLDS_TOO_LITTLE ? FRAME_CUT_SHORT
                                                 : FRAME_OTHER;
    return kind == FRAME_CUT_SHORT && whole->captured == whole->length ? FRAME_OTHER : kind;
}
