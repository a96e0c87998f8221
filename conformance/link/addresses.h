/* Source addresses in 127.0.0.0/8, as numbers in host order. */
#ifndef LINK_ADDRESSES_H
#define LINK_ADDRESSES_H

#include <stdint.h>

/* Counts up with `index`, leaving out 127.0.x.x and a last byte of 0 or 255. */
uint32_t loopback_address_at(uint32_t index);
/* The next of a series that all threads share, and that starts at random. */
uint32_t loopback_address_next(void);

#endif
