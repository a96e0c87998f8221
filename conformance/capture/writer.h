/* Writes captures in our own format. */
#ifndef CAPTURE_WRITER_H
#define CAPTURE_WRITER_H

#include "transcript/capture_info.h"

#include <stdio.h>

/* Check the stream afterwards. `name` may be NULL. */
void capture_write_header(FILE *out, const capture_info *info);
void capture_write_event(FILE *out, const event *happened, const char *name);
/* With times counted from the first event, and secrets hidden. On failure, errno has the cause. */
bool capture_save(const char *path, capture_info info, const transcript *record);

#endif
