# Installs the built-in scenarios as scripts that run where they lie, and the vectors.

set(examples ${CMAKE_INSTALL_DATADIR}/relaycheck)
install(DIRECTORY conformance/sessions/ DESTINATION ${examples}/scenarios)
install(DIRECTORY corpus/vectors/client/ DESTINATION ${examples}/packet-vectors)
install(DIRECTORY corpus/client/ DESTINATION ${examples}/client-vectors)

# A built-in script names its vector file from the project's root; any other, from its own folder.
install(CODE "set(examples \"${examples}\")")
install(CODE [[
  get_filename_component(examples "${examples}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  file(GLOB scripts "$ENV{DESTDIR}${examples}/scenarios/*/*.session")
  foreach(script IN LISTS scripts)
    file(READ "${script}" content)
    string(REPLACE " corpus/vectors/client/" " ../../packet-vectors/" content "${content}")
    file(WRITE "${script}" "${content}")
  endforeach()
]])
