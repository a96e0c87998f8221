/* The files that one command reads and writes. They are checked together before it does any work, so that no
 * output takes the place of anything that the user would miss. */
#ifndef CLI_COMMAND_FILES_H
#define CLI_COMMAND_FILES_H

#include "support/memory.h"
#include "support/text.h"

typedef enum {
    FILE_INPUT,
    FILE_OLD_LIST,  /* the known failures: an input that only a FILE_NEW_LIST may replace */
    FILE_NEW_LIST,  /* from here on, outputs */
    FILE_REPORT,    /* replaces any file but a capture or a script */
    FILE_SAVED,     /* may also replace a capture that the runner saved */
    FILE_RECORDING, /* may also replace any capture in our own format */
    FILE_NEW,       /* replaces nothing */
    FILE_FOLDER     /* gets files whose names are new */
} file_role;

typedef struct {
    file_role role;
    const char *label; /* the option that names it, or what it is */
    const char *path;
} command_file;

typedef LIST(command_file) command_files;

/* Borrows the strings. Does nothing if `path` is NULL. */
void command_files_add(command_files *files, file_role role, const char *label, const char *path);
/* Makes the outputs' folders, and changes no file. Returns false, with the file and the cause, if an output
 * cannot or must not be written. Frees the list. */
bool command_files_prepare(command_files *files, text *error);
void command_files_free(command_files *files);

#endif
