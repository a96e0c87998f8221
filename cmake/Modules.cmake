# Makes a library of each folder, and fails the build if a file includes from a folder that its own does not
# depend on.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  # Makes the library rc_<folder>, with _ for /. The other arguments are the libraries that it depends on. It may
  # include from those, and from what they may include from. A module comes after those that it depends on, so
  # there can be no circle.
  function(add_module folder)
    string(REPLACE / _ library rc_${folder})
    set(allowed ${folder})
    foreach(needed IN LISTS ARGN)
      if(needed MATCHES "^rc_")
        if(NOT TARGET ${needed})
          message(FATAL_ERROR "${folder} depends on ${needed}, which must be added before it")
        endif()
        get_property(inherited GLOBAL PROPERTY MAY_INCLUDE_${needed})
        list(APPEND allowed ${inherited})
      endif()
    endforeach()
    list(REMOVE_DUPLICATES allowed)
    set_property(GLOBAL PROPERTY MAY_INCLUDE_${library} ${allowed})

    file(GLOB files CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
    set(script ${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${library}.includes-checked)
    string(REPLACE ";" "," allowed "${allowed}")
    add_custom_command(
      OUTPUT ${stamp}
      COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DFOLDER=${folder} -DALLOWED=${allowed} -P ${script}
      COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
      DEPENDS ${files} ${script} ${CMAKE_CURRENT_LIST_FILE}
      COMMENT "Checking what ${folder} includes"
      VERBATIM)

    add_library(${library} STATIC ${files} ${stamp})
    target_include_directories(${library} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${library} PUBLIC _GNU_SOURCE)
    target_link_libraries(${library} PUBLIC ${ARGN})
    add_unit_tests(${folder} ${library})
  endfunction()
  return()
endif()

cmake_minimum_required(VERSION 3.16)
string(REPLACE "," ";" ALLOWED "${ALLOWED}")
set(directive "^[ \t]*#[ \t]*include[ \t]*[\"<]([^\">]+)[\">]")
file(GLOB files RELATIVE "${ROOT}" "${ROOT}/${FOLDER}/*.c" "${ROOT}/${FOLDER}/*.h")
foreach(file IN LISTS files)
  file(STRINGS "${ROOT}/${file}" lines REGEX "${directive}")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "${directive}")
      continue()
    endif()
    set(name "${CMAKE_MATCH_1}")
    # A header that is in neither place is the system's or libcoproto's.
    foreach(base "${ROOT}/${FOLDER}" "${ROOT}")
      get_filename_component(header "${name}" ABSOLUTE BASE_DIR "${base}")
      file(RELATIVE_PATH within "${ROOT}" "${header}")
      get_filename_component(owner "${within}" DIRECTORY)
      if(EXISTS "${header}" AND NOT owner IN_LIST ALLOWED AND NOT within STREQUAL "../extensions/list.def")
        message(SEND_ERROR " ${file} includes ${name}, but CMakeLists.txt does not let ${FOLDER} depend on ${owner}")
      endif()
    endforeach()
  endforeach()
endforeach()
