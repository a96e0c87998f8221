# Leaves a static library with no global symbols but those that the given headers declare.
function(hide_internals library)
  if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    return()
  endif()

  # Every source file first sees the public declarations as visible. Whatever else it defines is hidden, so
  # that no shared object exports it.
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" content "#pragma GCC visibility push(default)\n" ${includes} "#pragma GCC visibility pop\n")
  set(public ${CMAKE_CURRENT_BINARY_DIR}/${library}_public.h)
  file(GENERATE OUTPUT ${public} CONTENT "${content}")
  target_compile_options(${library} PRIVATE -fvisibility=hidden "SHELL:-include \"${public}\"")

  # A hidden name can still collide in a static link. So the objects are joined into one, in which such names
  # become local. That takes machine code, and no section groups, which a later link could drop as copies.
  target_compile_options(${library} PRIVATE -fno-lto)
  set(archive $<TARGET_FILE:${library}>)
  add_custom_command(
    TARGET ${library} POST_BUILD
    COMMAND ${CMAKE_LINKER} -r -o ${library}.o --whole-archive ${archive}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden --remove-section=.group ${library}.o
    COMMAND ${CMAKE_COMMAND} -E remove ${archive}
    COMMAND ${CMAKE_AR} rcs ${archive} ${library}.o
    VERBATIM)
endfunction()
