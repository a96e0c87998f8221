/* The program's commands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

enum { STATUS_HELD = 0, STATUS_BROKEN = 1, STATUS_UNTESTED = 2 };

int command_run(int argc, char **argv);
int command_list(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_validate(int argc, char **argv);
int command_record(int argc, char **argv);
int command_audit(int argc, char **argv);
int command_show(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_explore(int argc, char **argv);
int command_parser(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_schema(int argc, char **argv);
int command_serve(int argc, char **argv);

#endif
