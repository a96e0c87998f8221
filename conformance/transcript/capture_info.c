#include "transcript/capture_info.h"

#include <stdlib.h>

void capture_info_free(capture_info *info) {
    while (info->remarks.count > 0) {
        free(info->remarks.items[--info->remarks.count]);
    }
    free(info->remarks.items);
    info->remarks.items = NULL;
    info->remarks.capacity = 0;
}
