# What differs between the systems. RELAYCHECK_SYSTEM names a folder of conformance/system.

include(CheckLibraryExists)
check_library_exists(m fmod "" HAS_LIBM)
if(HAS_LIBM)
  set(MATH_LIBRARY m)
endif()

if(WIN32)
  set(RELAYCHECK_SYSTEM windows)
  set(SYSTEM_LIBRARIES ws2_32 iphlpapi userenv psapi dbghelp ole32 shlwapi winmm ntdll)
  set(SYSTEM_OPTIONS "SHELL:-include \"${PROJECT_SOURCE_DIR}/conformance/system/windows/memmem.h\"")
  set(SYSTEM_DEFINITIONS WIN32_LEAN_AND_MEAN NOGDI NOMINMAX)
else()
  set(RELAYCHECK_SYSTEM linux)
endif()

if(MINGW)
  # C11's printf and strtod, and not those of msvcrt.dll.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 PRINTF_STYLE=gnu_printf)
  # Its isfinite and isnan name a function for floats in a branch that they do not take.
  add_compile_options(-Wno-float-conversion)
  # No DLL of the compiler's, and as much stack as on Linux.
  set(STATIC_ZLIB libz.a)
  add_link_options(-static LINKER:--stack,8388608)
else()
  add_compile_definitions(PRINTF_STYLE=printf)
endif()
