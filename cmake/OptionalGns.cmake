# Looks for Valve's GameNetworkingSockets, which --transport gns needs. Only a build that has it needs C++.
find_package(GameNetworkingSockets CONFIG QUIET)
if(NOT GameNetworkingSockets_FOUND)
  message(STATUS "GameNetworkingSockets was not found, so --transport gns works only with --simulate")
  return()
endif()

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
# The package names its library by how that was built.
foreach(name static shared GameNetworkingSockets)
  if(TARGET GameNetworkingSockets::${name})
    set(GNS_TARGET GameNetworkingSockets::${name})
  endif()
endforeach()
message(STATUS "Found GameNetworkingSockets: ${GameNetworkingSockets_DIR}")
