/* The macros in which descriptors are written. docs/extending.md explains them. */
#ifndef COPROTO_WIRE_NOTATION_H
#define COPROTO_WIRE_NOTATION_H

#include "rulings.h"

#include <math.h>

/* clang-format off */

#define ELSE -INFINITY, INFINITY

#define NO_ID "outside 1 to 4,294,967,295"
#define ID_ZONES(...) {{1, UINT32_MAX, MUST_ACCEPT, NULL}, {ELSE, __VA_ARGS__, NO_ID}}

/* Forms. The macros take a ruling; a form that is not named here is accepted. */

#define ON(form, ...) [COPROTO_FORM_##form] = __VA_ARGS__
#define MISTYPED(...) ON(WRONG_KIND, __VA_ARGS__), ON(NOT_FINITE, __VA_ARGS__)
#define REQUIRED(...) ON(MISSING, __VA_ARGS__), ON(NULL, __VA_ARGS__), MISTYPED(__VA_ARGS__)
#define OPTIONAL(...) ON(NULL, REFUSABLE(O_16)), MISTYPED(__VA_ARGS__)
#define WIDE(...)     ON(WIDE_STRING, __VA_ARGS__), ON(WIDE_NUMBER, __VA_ARGS__)
#define NO_VALUE(...) ON(NOT_HEX, __VA_ARGS__), WIDE(__VA_ARGS__)
#define NO_FORM_ID(...) ON(LOOSE, __VA_ARGS__), NO_VALUE(__VA_ARGS__)
#define NOT_CANONICAL(...) ON(LOWER_CASE, __VA_ARGS__), ON(SHORT, __VA_ARGS__), ON(LOOSE, __VA_ARGS__)
#define FLOAT_COUNTS  ON(AS_FLOAT, SHOULD_ACCEPT(CMB_8))
#define RELAY_MUST    REQUIRED(MUST_REJECT(FRM_7))

#define CHECK(name, kind, zones, ...) static const coproto_check name = {COPROTO_KIND_##kind, zones, {__VA_ARGS__}, NULL}
#define TREE_CHECK(name, tree, ...) const coproto_check name = {COPROTO_KIND_TREE, NULL, {__VA_ARGS__}, &(tree)}

/* FIELD(member, check of a client's, check of a relay's, then any of the marks below) */

#define FIELD(name, client, ...) {.member = COPROTO_##name, .from_client = client, .from_relay = __VA_ARGS__}
#define NEW_FIELD(wire_name, client, ...) {.name = (wire_name), .from_client = client, .from_relay = __VA_ARGS__}
#define KEPT(when)   .keeping = COPROTO_KEPT_##when
#define NOT_KEPT     .keeping = COPROTO_NOT_KEPT
#define SET_BY_RELAY .keeping = COPROTO_SET_BY_RELAY
#define IS_TIME      .precision = COPROTO_PRECISION_MILLISECOND
#define BY(rule)     .change_rule = COPROTO_##rule
#define SEE(rule)    .related_rule = COPROTO_##rule

/* clang-format on */

#endif
