# Installs libcoproto, with what find_package and pkg-config need to find it.

include(CMakePackageConfigHelpers)

install(TARGETS coproto EXPORT coproto
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY reference/include/coproto DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/coproto)
install(EXPORT coproto NAMESPACE coproto:: FILE coproto-targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(coproto-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/coproto-config.cmake ${PROJECT_BINARY_DIR}/coproto-config-version.cmake
        DESTINATION ${config_folder})

file(RELATIVE_PATH headers_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM MATH_LIBRARY PREPEND -l OUTPUT_VARIABLE math_flag)
configure_file(cmake/coproto.pc.in coproto.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/coproto.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
