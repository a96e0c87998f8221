file(GLOB sources CONFIGURE_DEPENDS wire/*.c relay/*.c client/*.c)
extension_files(extension_sources descriptors*.c relay.c)
add_library(coproto STATIC ${sources} ${extension_sources})
target_include_directories(coproto PRIVATE .)
# A game loads its mods as shared objects.
set_target_properties(coproto PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(coproto PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(coproto PUBLIC cjson ${MATH_LIBRARY})
file(GLOB public_headers CONFIGURE_DEPENDS include/coproto/*.h)
include(${PROJECT_SOURCE_DIR}/cmake/HideInternals.cmake)
hide_internals(coproto ${public_headers})

add_unit_tests(wire coproto)
add_unit_tests(relay coproto)

if(RELAYCHECK_TESTS)
  add_executable(released_api tests/programs/released_api.c)
  target_link_libraries(released_api PRIVATE coproto)
  add_test(NAME released_api COMMAND released_api)
  # So that it is compiled and linted. It runs in harness/tests/test_library_growth.py.
  add_library(many_members OBJECT tests/programs/many_members.c)
  target_link_libraries(many_members PRIVATE coproto)
endif()

# The mutation testing builds the runner by name, without the other tests and their cmocka.
file(GLOB runner_sources CONFIGURE_DEPENDS tests/client/*.c)
add_executable(client_vectors ${runner_sources})
target_link_libraries(client_vectors PRIVATE coproto)
if(RELAYCHECK_TESTS)
  file(GLOB vector_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/corpus/client/*.json)
  add_test(NAME client_vectors COMMAND client_vectors ${vector_files})
else()
  set_target_properties(client_vectors PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
