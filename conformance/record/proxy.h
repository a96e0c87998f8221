/* A transparent TCP proxy that writes what passes through it to a capture. */
#ifndef RECORD_PROXY_H
#define RECORD_PROXY_H

#include "link/endpoint.h"

#include <stdio.h>

/* Serves a listening, non-blocking socket until an interrupt. Every event is flushed before its bytes are
 * passed on. Returns 0, or the errno with which the capture could not be written. */
int proxy_run(int listener, const socket_address *relay, FILE *capture);

#endif
