/* Prints a capture's events, a line at a time, as the wire of a finding has them. */
#ifndef REPORT_TERMINAL_TIMELINE_H
#define REPORT_TERMINAL_TIMELINE_H

#include "transcript/line_cutter.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    coproto_time from;   /* earlier lines are not printed */
    const uint32_t *ids; /* by connection; 0 if unknown */
    size_t id_count;
} timeline_printer;

/* A line_visitor, which takes the printer. */
void timeline_print(void *printer, const wire_line *line);

#endif
