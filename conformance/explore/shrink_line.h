/* Makes the text of one move shorter and plainer. */
#ifndef EXPLORE_SHRINK_LINE_H
#define EXPLORE_SHRINK_LINE_H

#include <stdbool.h>

/* Whether the candidate will do in place of the text. */
typedef bool line_test(void *user, const char *candidate);

/* Returns the last candidate that the test took, or a copy of the text. The caller frees it. */
char *line_shrink(const char *line, line_test *test, void *user);
/* What line_shrink makes of it if every candidate will do. */
char *line_plainest(const char *line);

#endif
