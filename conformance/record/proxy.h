/* A transparent TCP proxy that writes what passes through it to a capture. */
#ifndef RECORD_PROXY_H
#define RECORD_PROXY_H

#include "link/endpoint.h"

#include <stdio.h>

typedef struct recording_proxy recording_proxy;

/* Returns 0, or a libuv error, after which there is nothing to free. */
int proxy_listen(const socket_address *own, const socket_address *relay, recording_proxy **made);
/* Serves until an interrupt, and warns on standard error of clients that it cannot pass on. Every event is
 * flushed before its bytes are passed on. Returns 0, or the errno with which the capture could not be
 * written. */
int proxy_run(recording_proxy *self, FILE *capture);
void proxy_free(recording_proxy *self);

#endif
