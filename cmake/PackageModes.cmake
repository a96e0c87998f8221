# Run by cpack on the staged tree, whose folders would otherwise take the packager's umask into the .deb.

execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
