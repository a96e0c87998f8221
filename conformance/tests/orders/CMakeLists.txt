# ci/prove builds this without the unit tests, so it needs no cmocka.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(orders ${sources})
target_link_libraries(orders PRIVATE rc_driver rc_suite rc_report)
set_target_properties(orders PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT RELAYCHECK_TESTS)
  set_target_properties(orders PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

# Most scenarios are one packet and its fate, so all get a few seeds, and those with races or handovers more.
# The long generated cases are left to ci/prove.
set(sessions ${PROJECT_SOURCE_DIR}/conformance/sessions)
file(GLOB scripted RELATIVE ${sessions} CONFIGURE_DEPENDS ${sessions}/*)
list(REMOVE_ITEM scripted messages) # the link of `orders` is a byte stream
list(TRANSFORM scripted REPLACE "\\.session$" "")
add_test(NAME orders_of_scripts COMMAND orders 1 2 ${scripted})
add_test(NAME orders_of_generated COMMAND orders 1 1 */brief pairs/*/one instant/*/1 wear/rejections time/quiet)
add_test(NAME orders_of_races COMMAND orders 3 12 authority limits/connections sessions stories)

set(assumptions ${CMAKE_CURRENT_SOURCE_DIR}/assumptions.session)
add_test(NAME assumptions_hold_on_the_plain_relay COMMAND relaycheck run --simulate --strict ${assumptions})
foreach(name first-hello-wins first-write-is-read-first types-keep-their-order ids-rise ids-are-not-reused
             a-reset-loses-nothing)
  add_test(NAME orders_find_${name} COMMAND orders 1 200 ${assumptions}:${name})
  set_tests_properties(orders_find_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${name}: a finding under")
endforeach()
