#include "capture/segment.h"

#include <netinet/in.h>
#include <pcap/dlt.h>
#include <string.h>

enum { ETHERNET_TYPE_AT = 12, LEAST_IPV4 = 20, LEAST_IPV6 = 40, LEAST_TCP = 20, TCP_UP_TO_WINDOW = 16 };

static uint16_t read16(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static uint32_t read32(const uint8_t *bytes) {
    return (uint32_t)read16(bytes) << 16 | read16(bytes + 2);
}

/* The link header's size, and where it has its EtherType, if it has one. */
static bool describe_link(int link_type, size_t *size, size_t *type_at) {
    static const struct {
        int type;
        size_t size, type_at;
    } LINKS[] = {{DLT_EN10MB, 14, ETHERNET_TYPE_AT},
                 {DLT_LINUX_SLL, 16, 14},
                 {DLT_LINUX_SLL2, 20, 0},
                 {DLT_NULL, 4, SIZE_MAX},
                 {DLT_LOOP, 4, SIZE_MAX},
                 {DLT_RAW, 0, SIZE_MAX},
                 {DLT_IPV4, 0, SIZE_MAX},
                 {DLT_IPV6, 0, SIZE_MAX}};
    for (size_t i = 0; i < sizeof LINKS / sizeof *LINKS; i++) {
        if (LINKS[i].type == link_type) {
            *size = LINKS[i].size;
            *type_at = LINKS[i].type_at;
            return true;
        }
    }
    return false;
}

bool segment_link_is_known(int link_type) {
    size_t size;
    size_t type_at;
    return describe_link(link_type, &size, &type_at);
}

static bool skip_link(int link_type, const uint8_t *frame, size_t captured, size_t *at) {
    size_t type_at = SIZE_MAX;
    if (!describe_link(link_type, at, &type_at) || captured < *at) {
        return false;
    }
    if (type_at == SIZE_MAX) {
        return true;
    }
    uint16_t type = read16(frame + type_at);
    for (; (type == 0x8100 || type == 0x88A8 || type == 0x9100) && *at + 4 <= captured; *at += 4) {
        type = read16(frame + *at + 2);
    }
    return type == 0x0800 || type == 0x86DD;
}

/* Each moves *at to the TCP header, and lowers *end to the IP packet's. A length of 0 means that the network
 * card was to cut the packet up. Fragments are passed over, and so show as gaps. */
static bool skip_ipv4(const uint8_t *ip, size_t *at, size_t *end, segment *parsed) {
    memcpy(parsed->from.address, ip + 12, 4);
    memcpy(parsed->to.address, ip + 16, 4);
    *end = read16(ip + 2) != 0 ? *at + read16(ip + 2) : *end;
    *at += (size_t)(ip[0] & 15) * 4;
    return (ip[0] & 15) >= 5 && ip[9] == IPPROTO_TCP && (read16(ip + 6) & 0x3FFF) == 0;
}

static bool skip_ipv6(const uint8_t *frame, size_t captured, size_t *at, size_t *end, segment *parsed) {
    const uint8_t *ip = frame + *at;
    memcpy(parsed->from.address, ip + 8, 16);
    memcpy(parsed->to.address, ip + 24, 16);
    *at += LEAST_IPV6;
    *end = read16(ip + 4) != 0 ? *at + read16(ip + 4) : *end;
    uint8_t next = ip[6];
    while ((next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_DSTOPTS) &&
           *at + 2 <= captured) {
        next = frame[*at];
        *at += (size_t)(frame[*at + 1] + 1) * 8;
    }
    return next == IPPROTO_TCP;
}

bool segment_parse(int link_type, const uint8_t *frame, size_t captured, size_t length, segment *parsed) {
    size_t at = 0;
    size_t end = length;
    *parsed = (segment){0};
    if (!skip_link(link_type, frame, captured, &at) || at + LEAST_IPV4 > captured) {
        return false;
    }
    parsed->from.version = parsed->to.version = frame[at] >> 4;
    bool is_tcp = parsed->from.version == 4 ? skip_ipv4(frame + at, &at, &end, parsed)
                                            : parsed->from.version == 6 && at + LEAST_IPV6 <= captured &&
                                                  skip_ipv6(frame, captured, &at, &end, parsed);
    if (!is_tcp || at + TCP_UP_TO_WINDOW > captured) {
        return false;
    }
    const uint8_t *tcp = frame + at;
    size_t header = (size_t)(tcp[12] >> 4) * 4;
    if (header < LEAST_TCP || at + header > end) {
        return false;
    }
    at += header;
    parsed->from.port = read16(tcp);
    parsed->to.port = read16(tcp + 2);
    parsed->sequence = read32(tcp + 4);
    parsed->acknowledged = read32(tcp + 8);
    parsed->flags = tcp[13];
    parsed->window_is_shut = read16(tcp + 14) == 0;
    parsed->length = end - at;
    parsed->captured = captured > at ? (captured < end ? captured : end) - at : 0;
    parsed->bytes = (const char *)(parsed->captured > 0 ? frame + at : frame);
    return true;
}
