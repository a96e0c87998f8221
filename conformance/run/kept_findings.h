/* Which of a case's findings are reported. What follows a broken MUST may only be its effect. */
#ifndef RUN_KEPT_FINDINGS_H
#define RUN_KEPT_FINDINGS_H

#include "transcript/finding.h"
#include "transcript/not_judged.h"

/* True for the first broken MUST, and for one finding of each SHOULD that was broken before it, unless
 * another finding of the case explains it. */
bool finding_is_kept(const finding_list *all, size_t index);
/* Takes out each finding that any of several SHOULDs would explain, and counts it as not judged. That is for
 * a case which does nothing to tell them apart; the suite has others that do. */
void findings_drop_ambiguous(finding_list *all, not_judged *unjudged);

#endif
