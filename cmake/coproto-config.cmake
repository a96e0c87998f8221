# Read by find_package(coproto). Defines the target coproto::coproto.

include(CMakeFindDependencyMacro)
find_dependency(cJSON CONFIG)
include("${CMAKE_CURRENT_LIST_DIR}/coproto-targets.cmake")
