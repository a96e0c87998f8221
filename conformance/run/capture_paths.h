/* Where the captures of a run's cases are saved. */
#ifndef RUN_CAPTURE_PATHS_H
#define RUN_CAPTURE_PATHS_H

#include "script/script.h"

typedef LIST(char *) capture_paths;

/* One for each scenario, in their order; none if `folder` is NULL. No two are alike, and a CI artifact can
 * hold each. */
capture_paths capture_paths_in(const char *folder, const scenario_list *scenarios);
void capture_paths_free(capture_paths *paths);

#endif
