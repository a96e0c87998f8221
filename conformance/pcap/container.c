#include "pcap/container.h"

#include <stdlib.h>
#include <string.h>

#define SECTION_BLOCK UINT32_C(0x0A0D0D0A)
#define BYTE_ORDER_MAGIC UINT32_C(0x1A2B3C4D)
#define LATEST_SECOND INT64_C(4000000000)

enum { INTERFACE_BLOCK = 1, OLD_PACKET_BLOCK = 2, SIMPLE_PACKET_BLOCK = 3, PACKET_BLOCK = 6 };
enum { RESOLUTION_OPTION = 9, OFFSET_OPTION = 14 };
enum { LEAST_BLOCK = 12, PCAP_HEADER = 24, INTERFACE_HEADER = 16, PACKET_HEADER = 28, TRAILER = 4 };
enum { MOST_FRAME = 1 << 20, MOST_BLOCK = 16 << 20, MOST_INTERFACES = 65536, USUAL_FRAME = 2048 };

typedef struct {
    uint32_t magic;
    uint64_t ticks_a_second;
    size_t record_size;
} pcap_form;

static uint32_t word_in(const uint8_t *bytes, bool is_big_endian) {
    return is_big_endian
               ? (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3]
               : (uint32_t)bytes[3] << 24 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[1] << 8 | bytes[0];
}

static uint64_t word_at(const container *self, size_t at) {
    return word_in(self->block.items + at, self->is_big_endian);
}

/* Of the two that share a word, the first or the second. */
static unsigned half_at(const container *self, size_t at, bool is_first) {
    return (unsigned)(word_at(self, at) >> (is_first == self->is_big_endian ? 16 : 0) & 0xFFFF);
}

/* The last is the "modified" form, with a longer frame header. */
static const pcap_form *form_of(const uint8_t *start) {
    static const pcap_form FORMS[] = {
        {0xA1B2C3D4, 1000000, 16}, {0xA1B23C4D, 1000000000, 16}, {0xA1B2CD34, 1000000, 24}};
    for (size_t i = 0; (start[0] == 0xA1 || start[3] == 0xA1) && i < COUNT_OF(FORMS); i++) {
        if (word_in(start, start[0] == 0xA1) == FORMS[i].magic) {
            return &FORMS[i];
        }
    }
    return NULL;
}

bool container_has_magic(const uint8_t start[4]) {
    return form_of(start) != NULL || word_in(start, true) == SECTION_BLOCK;
}

static bool damaged(container *self, const char *trouble) {
    self->trouble = trouble;
    self->is_damaged = true;
    return false;
}

/* A wrong length that reaches past the end looks like a cut, but loses much more than a frame. */
static void note_short_read(container *self) {
    int status = Z_OK;
    gzerror(self->in, &status);
    if (status != Z_OK && status != Z_BUF_ERROR) {
        damaged(self, status == Z_ERRNO ? "the file cannot be read" : "its gzip data is damaged");
    } else if (self->block.count > USUAL_FRAME && self->block.count > self->bytes_read / 10) {
        damaged(self, "the next one is longer than the rest of the file");
    } else if (self->block.count > 0 || status == Z_BUF_ERROR) {
        self->trouble = "the file is cut off";
    }
}

/* Reads on until the block has that many bytes. */
static bool fill(container *self, size_t size) {
    size_t had = self->block.count;
    self->block.items = memory_reserve(self->block.items, &self->block.capacity, size, 1);
    int got = gzread(self->in, self->block.items + had, (unsigned)(size - had));
    self->block.count += got > 0 ? (size_t)got : 0;
    if (self->block.count < size) {
        note_short_read(self);
    }
    return self->block.count == size;
}

static coproto_time stamp_of(const capture_interface *on, uint64_t whole, uint64_t ticks) {
    int64_t seconds = (whole < LATEST_SECOND ? (int64_t)whole : LATEST_SECOND) + on->offset;
    double part = (double)ticks * ((double)COPROTO_SECOND / (double)on->ticks_a_second);
    seconds = seconds < 0 ? 0 : seconds > LATEST_SECOND ? LATEST_SECOND : seconds;
    return seconds * COPROTO_SECOND + (coproto_time)part;
}

static frame frame_at(const container *self, const capture_interface *on, coproto_time stamp,
                      size_t lengths_at, size_t at) {
    size_t captured = word_at(self, lengths_at);
    size_t length = word_at(self, lengths_at + 4);
    return (frame){on->link_type, stamp, self->block.items + at, captured,
                   length > captured ? length : captured};
}

static bool read_pcap_header(container *self, const pcap_form *form) {
    self->is_big_endian = self->block.items[0] == 0xA1;
    self->record_size = form->record_size;
    self->interfaces.count = 0;
    if (!fill(self, PCAP_HEADER)) {
        return false;
    }
    /* The upper half tells of checksums. */
    LIST_ADD(self->interfaces,
             (capture_interface){(unsigned)word_at(self, 20) & 0xFFFF, form->ticks_a_second, 0});
    return true;
}

static bool read_record(container *self, frame *next) {
    size_t captured = word_at(self, 8);
    if (captured == 0 || captured > MOST_FRAME) {
        return damaged(self, "the next one has an impossible length");
    }
    if (!fill(self, self->record_size + captured)) {
        return false;
    }
    const capture_interface *on = self->interfaces.items;
    *next = frame_at(self, on, stamp_of(on, word_at(self, 0), word_at(self, 4)), 8, self->record_size);
    return true;
}

static uint64_t ticks_of_resolution(uint8_t resolution) {
    uint64_t ticks = 1;
    for (unsigned power = resolution & 0x7FU; power > 0 && ticks <= UINT64_MAX / 10; power--) {
        ticks *= (resolution & 0x80) != 0 ? 2 : 10;
    }
    return ticks;
}

static bool add_interface(container *self, size_t end) {
    if (end < INTERFACE_HEADER || self->interfaces.count == MOST_INTERFACES) {
        return damaged(self, "an interface's block is damaged");
    }
    capture_interface added = {half_at(self, 8, true), 1000000, 0};
    for (size_t at = INTERFACE_HEADER; at + 8 <= end; at += 4 + (half_at(self, at, false) + 3) / 4 * 4) {
        unsigned option = half_at(self, at, true);
        if (option == RESOLUTION_OPTION) {
            added.ticks_a_second = ticks_of_resolution(self->block.items[at + 4]);
        } else if (option == OFFSET_OPTION && at + 12 <= end) {
            size_t high_at = at + (self->is_big_endian ? 4 : 8);
            size_t low_at = at + (self->is_big_endian ? 8 : 4);
            added.offset = (int64_t)(word_at(self, high_at) << 32 | word_at(self, low_at)) % LATEST_SECOND;
        }
    }
    LIST_ADD(self->interfaces, added);
    return true;
}

static bool take_packet(container *self, size_t interface, size_t end, frame *next) {
    if (end < PACKET_HEADER || interface >= self->interfaces.count ||
        word_at(self, 20) > end - PACKET_HEADER) {
        return damaged(self, "the next one's block is damaged");
    }
    const capture_interface *on = &self->interfaces.items[interface];
    uint64_t ticks = word_at(self, 12) << 32 | word_at(self, 16);
    *next = frame_at(self, on, stamp_of(on, ticks / on->ticks_a_second, ticks % on->ticks_a_second), 20,
                     PACKET_HEADER);
    return true;
}

static bool read_block(container *self, frame *next) {
    uint64_t type = word_at(self, 0);
    if (type == SECTION_BLOCK) {
        self->is_big_endian = word_in(self->block.items + 8, true) == BYTE_ORDER_MAGIC;
        self->record_size = self->interfaces.count = 0;
    }
    size_t size = word_at(self, 4);
    if (size < LEAST_BLOCK || size > MOST_BLOCK || size % 4 != 0) {
        return damaged(self, "the next block has an impossible length");
    }
    if (!fill(self, size)) {
        return false;
    }
    if (word_at(self, size - TRAILER) != size) {
        return damaged(self, "the next block's two lengths differ");
    }
    switch (type) {
    case INTERFACE_BLOCK:
        return add_interface(self, size - TRAILER);
    case PACKET_BLOCK:
    case OLD_PACKET_BLOCK:
        return take_packet(self, type == PACKET_BLOCK ? word_at(self, 8) : half_at(self, 8, true),
                           size - TRAILER, next);
    case SIMPLE_PACKET_BLOCK:
        return damaged(self, "the next one is a simple packet block, which has no timestamp");
    default:
        return true;
    }
}

bool container_next(container *self, frame *next) {
    bool goes_on = self->trouble == NULL;
    for (next->bytes = NULL; goes_on && next->bytes == NULL;) {
        self->bytes_read += self->block.count;
        self->block.count = 0;
        if (!fill(self, LEAST_BLOCK)) {
            return false;
        }
        const pcap_form *form = form_of(self->block.items);
        goes_on = form != NULL                                                  ? read_pcap_header(self, form)
                  : self->record_size == 0 || word_at(self, 0) == SECTION_BLOCK ? read_block(self, next)
                                                                                : read_record(self, next);
    }
    return goes_on;
}

void container_close(container *self) {
    gzclose(self->in);
    free(self->interfaces.items);
    free(self->block.items);
    *self = (container){0};
}
