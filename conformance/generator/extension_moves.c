#include "generator/extension_moves.h"

#include <coproto/extensions.h>
#include <string.h>

const extension_move *extension_move_draw(random_source *source, bool only_safe) {
    static const extension_move *const LISTS[] = {
#define EXTENSION(name) name##_moves,
#include "../../extensions/list.def"
#undef EXTENSION
    };
    const extension_move *drawn = NULL;
    size_t count = 0;
    COPROTO_FOR_EACH_EXTENSION(number, coproto_extensions_in_use()) {
        for (const extension_move *each = LISTS[number]; each->lines != NULL; each++) {
            drawn = (each->is_safe || !only_safe) && random_below(source, ++count) == 0 ? each : drawn;
        }
    }
    return drawn;
}

static void add_place(place at, const char *height, text *out) {
    text_printf(out, "\"x\":%.12g,\"y\":%.12g,\"z\":%s,\"angleZ\":0,\"cellId\":\"%08X\"", at.x, at.y, height,
                at.cell);
    if (at.worldspace != 0) {
        text_printf(out, ",\"worldspaceId\":\"%08X\"", at.worldspace);
    }
}

void extension_move_write(const extension_move *drawn, const move_setting *setting, text *out) {
    const char *rest = drawn->lines;
    for (const char *mark; (mark = strchr(rest, '%')) != NULL; rest = mark + 2) {
        text_add(out, rest, (size_t)(mark - rest));
        if (mark[1] == 'p' || mark[1] == 'f') {
            add_place(setting->at, mark[1] == 'p' ? setting->height : setting->far_height, out);
        } else {
            text_add_string(out, mark[1] == 'n' ? setting->unique : setting->target);
        }
    }
    text_add_string(out, rest);
}
