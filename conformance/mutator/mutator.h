/* Changes packets a member at a time, so that a fuzzer's time goes into the rules, not into broken JSON. */
#ifndef MUTATOR_MUTATOR_H
#define MUTATOR_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

/* Changes one of the input's lines, which may have a prefix before its packet, or adds a line. Returns the
 * new size, or 0 if that would be over `capacity`. */
size_t mutate_lines(uint8_t *input, size_t size, size_t capacity, uint64_t seed);
/* The comma or bracket after the member or list element that starts `at`, or else `end`. */
const char *mutator_member_end(const char *at, const char *end);

#endif
