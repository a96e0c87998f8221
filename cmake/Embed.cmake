# Compiles files into a target, as the table that conformance/script/embedded.h declares.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  # The arguments after the target are recursive globs, relative to the project's root.
  function(embed_files target)
    list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE globs)
    file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${globs})
    list(SORT paths)
    # The list is rewritten only when it changes, so that removing a file rebuilds the table too.
    set(list_file "${CMAKE_CURRENT_BINARY_DIR}/embedded.list")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded.c")
    set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
    file(GENERATE OUTPUT "${list_file}" CONTENT "${paths}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND ${CMAKE_COMMAND} "-DROOT=${PROJECT_SOURCE_DIR}" "-DLIST_FILE=${list_file}" "-DOUTPUT=${output}"
              -P "${script}"
      DEPENDS ${paths} "${list_file}" "${script}"
      COMMENT "Embedding the built-in scenarios"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endfunction()
  return()
endif()

file(READ "${LIST_FILE}" paths)
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS paths)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(RELATIVE_PATH name "${ROOT}" "${path}")
  string(APPEND arrays "static const unsigned char FILE_${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)FILE_${index}, sizeof FILE_${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}"
  "#include \"script/embedded.h\"\n${arrays}const embedded_file EMBEDDED_FILES[] = {\n${rows}    {NULL, NULL, 0}};\n")
