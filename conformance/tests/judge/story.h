/* Transcripts for the judge, written a step to a string: "0> line" sends, "0< line" receives, "0 open",
 * "0 close" and "0 dropped" (by the relay) end in no line, "settle", and "+500" lets milliseconds pass.
 * "0 join 7 3" is the handshake of player 7, while 3 is host. Single quotes stand for double ones. */
#ifndef TESTS_JUDGE_STORY_H
#define TESTS_JUDGE_STORY_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Checks the ids of the rules found broken, in the rules' order, on a relay with three slots. */
#define ASSERT_VERDICT(rules, ...)                                                                           \
    story_assert(false, rules, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
/* The same for real traffic, and only of the rules that bind clients. */
#define ASSERT_CONDUCT(rules, ...)                                                                           \
    story_assert(true, rules, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
void story_assert(bool of_clients, const char *rules, const char *const *steps, const char *file, int line);

#endif
