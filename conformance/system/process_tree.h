/* A shell command and all that it starts, none of which can outlive this program. */
#ifndef SYSTEM_PROCESS_TREE_H
#define SYSTEM_PROCESS_TREE_H

#include <stdbool.h>
#include <uv.h>

typedef struct process_tree process_tree;

/* Of the command itself, whatever it left running. */
typedef struct {
    bool has_ended;
    unsigned status;
    int signal; /* that ended it, or 0 */
} process_end;

/* The caller closes them. An input of -1 is an empty one. */
typedef struct {
    uv_file input, output, errors;
} process_streams;

/* Returns 0 or a libuv error. */
int process_tree_start(const char *command, process_streams streams, process_tree **started);
process_end process_tree_check(const process_tree *tree);
/* Stops the processes for the time being, or lets them go on. Returns once that is done. */
void process_tree_set_paused(process_tree *tree, bool paused);
/* Ends all but the processes that have detached themselves, as a service does. On Windows, none can.
 * Returns whether any may be left. */
bool process_tree_stop_attached(process_tree *tree);
/* Returns once every process has ended. */
void process_tree_stop(process_tree *tree);

/* NULL if the system has no such signal. */
const char *signal_name(int number);

#endif
