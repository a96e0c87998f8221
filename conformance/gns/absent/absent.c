/* Takes the library's place in a build that lacks it. */
#include "gns/gns.h"

#include <stdio.h>

const gns_library *gns_open(char error[GNS_ERROR_SIZE]) {
    snprintf(
        error, GNS_ERROR_SIZE,
        "--transport gns needs Valve's GameNetworkingSockets, which this relaycheck was built without; "
        "install version 1.6 (`gamenetworkingsockets` in vcpkg or Conan), and build again with its folder "
        "in CMAKE_PREFIX_PATH");
    return NULL;
}
