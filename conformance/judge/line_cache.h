/* A relay sends one line to many clients, so the latest lines are kept decoded. */
#ifndef JUDGE_LINE_CACHE_H
#define JUDGE_LINE_CACHE_H

#include <coproto/packet.h>

typedef struct line_cache line_cache;

line_cache *line_cache_new(void);
void line_cache_free(line_cache *cache);
/* As a line of the relay's. The packet lasts until the next call. */
const coproto_packet *line_cache_decode(line_cache *cache, const char *line, size_t length);
/* The same for a client's line, which seldom comes twice. */
const coproto_packet *line_cache_decode_sent(line_cache *cache, const char *line, size_t length);

#endif
