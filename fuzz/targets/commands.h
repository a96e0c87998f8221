/* An input as a list of commands, one a line: a letter, a digit for the client, and the rest. */
#ifndef TARGETS_COMMANDS_H
#define TARGETS_COMMANDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { CLIENT_COUNT = 5 };

typedef struct {
    char letter;
    unsigned client;
    const char *rest; /* up to and with the LF, if there is one */
    size_t length;
} command;

static inline bool command_next(const uint8_t **input, size_t *size, command *next) {
    if (*size < 2) {
        return false;
    }
    const uint8_t *end = memchr(*input + 2, '\n', *size - 2);
    size_t length = end != NULL ? (size_t)(end - *input) + 1 : *size;
    *next = (command){(char)(*input)[0], (uint8_t)((*input)[1] - '0') % CLIENT_COUNT,
                      (const char *)*input + 2, length - 2};
    *input += length;
    *size -= length;
    return true;
}

/* For a command that lets time pass: around each of the protocol's deadlines. */
static inline int64_t command_milliseconds(const command *pause) {
    static const int64_t PAUSES[2][CLIENT_COUNT] = {{10, 400, 1000, 1200, 2100},
                                                    {4000, 9400, 12100, 30000, 59400}};
    return PAUSES[pause->letter == 'T'][pause->client];
}

#endif
