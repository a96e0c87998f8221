/* Command-line options, from a table that also gives a command's --help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "support/memory.h"
#include "support/text.h"

#include <stdint.h>

/* Exactly one of the four destinations is set. */
typedef struct {
    const char *name;     /* without the dashes */
    const char *argument; /* its placeholder in the help; NULL for a flag */
    const char *help;
    bool *flag;
    const char **string;
    uint32_t *whole;
    double *number;
    double least, most; /* bounds of `whole` and `number` */
} option;

typedef struct {
    const char *usage; /* after "relaycheck " */
    const char *about;
    const char *examples; /* whole lines */
    const option *options;
    size_t option_count;
} command_syntax;

typedef struct {
    char **items;
    size_t count;
} operand_list;

/* Returns true to go on. After --help or a usage error it returns false, with the exit status in
 * *status. If `operands` is NULL, the command takes none. */
bool options_parse(const command_syntax *syntax, int argc, char **argv, operand_list *operands, int *status);
/* Prints "relaycheck: ..." to standard error, as text that no terminal or CI job obeys. Returns
 * STATUS_UNTESTED. */
PRINTF_LIKE(1, 2) int command_error(const char *format, ...);

/* As it was invoked. */
extern const char *program_name;

#endif
