file(GLOB sources CONFIGURE_DEPENDS wire/*.c relay/*.c client/*.c)
add_library(coproto ${sources})
target_include_directories(coproto PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(coproto PUBLIC cjson m)

add_unit_tests(wire coproto)
add_unit_tests(relay coproto)
