/* What this program needs from its system, and libuv does not give. */
#ifndef SYSTEM_PROGRAM_H
#define SYSTEM_PROGRAM_H

#include <stdbool.h>
#include <stdio.h>

/* Call it first. The standard streams then carry bytes unchanged, a terminal shows UTF-8 and colour, and a
 * write that cannot be done is an error, not a signal. False if a closed standard stream has no stand-in. */
bool program_prepare(void);
/* From now on, a request to end the program calls the handler, from any thread. With `fails_calls`, it also
 * fails a call of this thread that blocks. */
void program_catch_interrupts(void (*handler)(int signal), bool fails_calls);
/* Signals to this thread wait from the first call to the second, where the system has them. */
void program_hold_signals(void);
void program_release_signals(void);

unsigned processor_count(void);
/* 0 if it is not known. */
unsigned terminal_columns(FILE *terminal);
/* The word as the system's shell takes it literally. The caller frees it; NULL if memory runs out. */
char *shell_quote(const char *word);
/* Whether the glob matches the name, or a leading part of it up to a slash. */
bool glob_matches(const char *glob, const char *name);

#endif
