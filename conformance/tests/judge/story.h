/* Transcripts for the judge, written a step to a string. Each event takes a millisecond, and the transcript
 * ends one delivery deadline after its last step. Connections count from 0, in the order of opening.
 *
 * Settings, which come first:
 *   capacity 2                  the relay's slots: 3 unless given, and 0 for unknown
 *   deadline 10000              the delivery deadline, in milliseconds
 *   used relay                  it may have caches from before the transcript
 *   real traffic                a capture of real clients, which are judged too
 *   extension player-state      it has that one too
 *   no legacy                   SES-3 is switched off
 *   messages                    each line is a message, with no LF
 * Steps:
 *   0> line, 0< line            connection 0 sends or receives a line
 *   0>~ bytes, 0<~ bytes        the same with no LF
 *   0> ? #5 message             "? " makes it unreliable, and "#5 " gives it a header with that number
 *   0 open                      from an address of its own; or "0 open from 127.0.2.1", "0 open midway"
 *   0 pending 7 3               opens, and is welcomed as player 7 while 3 is host (0: nobody is)
 *   0 join 7 3                  the same, then the handshake and a settle; both may end in "from ADDRESS"
 *   0 close, 0 reset            by the client
 *   0 dropped, 0 aborted        by the relay, with a FIN or a reset
 *   0 stall, 0 resume           the client stops reading, and starts again
 *   0 send gap 500              the capture lacks its bytes for 500 ms from now; or "0 receive gap 500"
 *   jump                        the capture's clock jumps before the next event
 *   settle                      the relay has had its settle time
 *   +500                        milliseconds pass
 *   awaits, awaits nothing      checks whether a runner would now wait for the relay
 *   cut                         as the last step: the transcript ends at once
 * Within a line:
 *   '                           a double quote
 *   <300*ab>                    "ab", 300 times
 *   <pad 65535>                 as many spaces as give the line that length before its LF */
#ifndef TESTS_JUDGE_STORY_H
#define TESTS_JUDGE_STORY_H

#include "judge/judge.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The steps, once for each number from `first` to `last`, which replaces every @ in them. Does not nest. */
#define FOR(first, last, ...) "for " #first " " #last, __VA_ARGS__, "next"
#define STEPS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A judge that has read the whole story; the caller frees it. A step that is not understood fails the test.
 */
judge *story_judge(const char *const *steps);

/* Checks the ids of the relay's rules found broken, in the rules' order. */
#define ASSERT_VERDICT(rules, ...) story_assert(false, rules, STEPS(__VA_ARGS__), __FILE__, __LINE__)
/* The same for real traffic, and only of the rules that bind clients. */
#define ASSERT_CONDUCT(rules, ...)                                                                           \
    story_assert(true, rules, STEPS("real traffic", __VA_ARGS__), __FILE__, __LINE__)
void story_assert(bool of_clients, const char *rules, const char *const *steps, const char *file, int line);

#endif
