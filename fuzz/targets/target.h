/* What every fuzz target has in common, under either engine. */
#ifndef TARGETS_TARGET_H
#define TARGETS_TARGET_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(property)                                                                                    \
    ((property) ? (void)0                                                                                    \
                : (fprintf(stderr, "%s:%d: property broken: %s\n", __FILE__, __LINE__, #property), abort()))

#endif
