/* The protocol's rules as a table. Rule ids are stable; the enum's numbers are not stored anywhere. */
#ifndef COPROTO_RULES_H
#define COPROTO_RULES_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ordered by weight. */
typedef enum { COPROTO_OPEN, COPROTO_SHOULD, COPROTO_MUST } coproto_level;

typedef enum {
    COPROTO_RULE_NONE,
    COPROTO_FRM_1,
    COPROTO_FRM_2,
    COPROTO_FRM_3,
    COPROTO_FRM_4,
    COPROTO_FRM_5,
    COPROTO_FRM_6,
    COPROTO_FRM_7,
    COPROTO_FRM_8,
    COPROTO_FRM_9,
    COPROTO_FRM_10,
    COPROTO_FRM_11,
    COPROTO_FRM_12,
    COPROTO_FRM_13,
    COPROTO_FRM_14,
    COPROTO_FRM_15,
    COPROTO_SES_1,
    COPROTO_SES_2,
    COPROTO_SES_3,
    COPROTO_SES_4,
    COPROTO_SES_5,
    COPROTO_SES_6,
    COPROTO_SES_7,
    COPROTO_SES_8,
    COPROTO_SES_9,
    COPROTO_SES_10,
    COPROTO_SES_11,
    COPROTO_SES_12,
    COPROTO_SES_13,
    COPROTO_LIM_1,
    COPROTO_LIM_2,
    COPROTO_LIM_3,
    COPROTO_LIM_4,
    COPROTO_LIM_5,
    COPROTO_LIM_6,
    COPROTO_LIM_7,
    COPROTO_LIM_8,
    COPROTO_LIM_9,
    COPROTO_LIM_10,
    COPROTO_LIM_11,
    COPROTO_TRN_1,
    COPROTO_TRN_2,
    COPROTO_TRN_3,
    COPROTO_TRN_4,
    COPROTO_TRN_5,
    COPROTO_TRN_6,
    COPROTO_TRN_7,
    COPROTO_TRN_8,
    COPROTO_TRN_9,
    COPROTO_TRN_10,
    COPROTO_INT_1,
    COPROTO_INT_2,
    COPROTO_INT_3,
    COPROTO_INT_4,
    COPROTO_INT_5,
    COPROTO_HST_1,
    COPROTO_HST_2,
    COPROTO_HST_3,
    COPROTO_HST_4,
    COPROTO_HST_5,
    COPROTO_HST_6,
    COPROTO_HST_7,
    COPROTO_HST_8,
    COPROTO_WLD_1,
    COPROTO_WLD_2,
    COPROTO_WLD_3,
    COPROTO_WLD_4,
    COPROTO_WLD_5,
    COPROTO_WLD_6,
    COPROTO_WLD_7,
    COPROTO_WLD_8,
    COPROTO_WLD_9,
    COPROTO_NPC_1,
    COPROTO_NPC_2,
    COPROTO_NPC_3,
    COPROTO_NPC_4,
    COPROTO_NPC_5,
    COPROTO_CMB_1,
    COPROTO_CMB_2,
    COPROTO_CMB_3,
    COPROTO_CMB_4,
    COPROTO_CMB_5,
    COPROTO_CMB_6,
    COPROTO_CMB_7,
    COPROTO_CMB_8,
    COPROTO_CLN_1,
    COPROTO_CLN_2,
    COPROTO_CLN_3,
    COPROTO_CLN_4,
    COPROTO_CLN_5,
    COPROTO_CLN_6,
    COPROTO_CLN_7,
    COPROTO_O_1,
    COPROTO_O_2,
    COPROTO_O_3,
    COPROTO_O_4,
    COPROTO_O_5,
    COPROTO_O_6,
    COPROTO_O_7,
    COPROTO_O_8,
    COPROTO_O_9,
    COPROTO_O_10,
    COPROTO_O_11,
    COPROTO_O_12,
    COPROTO_O_13,
    COPROTO_O_14,
    COPROTO_O_15,
    COPROTO_O_16,
    COPROTO_O_17,
    COPROTO_O_18,
    COPROTO_O_19,
    COPROTO_O_20,
    COPROTO_O_21,
    COPROTO_O_22,
    COPROTO_RULE_COUNT
} coproto_rule;

/* "TRN-3". The accessors take any rule above COPROTO_RULE_NONE and below COPROTO_RULE_COUNT. */
const char *coproto_rule_id(coproto_rule rule);
coproto_level coproto_rule_level(coproto_rule rule);
/* The rule's text, in Markdown. */
const char *coproto_rule_text(coproto_rule rule);
/* True for the MUST and SHOULD rules that a relay can break. */
bool coproto_rule_binds_relay(coproto_rule rule);
/* Ignores case. COPROTO_RULE_NONE if there is no such rule. */
coproto_rule coproto_rule_find(const char *id);
/* "MUST", "SHOULD" or "OPEN". */
const char *coproto_level_name(coproto_level level);

#ifdef __cplusplus
}
#endif
#endif
