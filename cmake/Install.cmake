# What `cmake --install` puts where. No installed file holds the prefix, so the tree can be moved.

include(GNUInstallDirs)

if(TARGET relaycheck)
  install(TARGETS relaycheck RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
include(${CMAKE_CURRENT_LIST_DIR}/InstallExamples.cmake)

if(RELAYCHECK_CJSON_SOURCE)
  message(STATUS "libcoproto will not be installed: its users link the system's cJSON")
else()
  include(${CMAKE_CURRENT_LIST_DIR}/InstallLibrary.cmake)
endif()
