/* A capture of either format is refused with its name, or else makes a cut that opens and a script that
 * reads. */
#include "excerpt/cut.h"
#include "replay/replay.h"
#include "targets/target.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    char path[32];
} memory_file;

static memory_file file_with(const void *data, size_t size) {
    memory_file file = {.descriptor = memfd_create("capture", 0)};
    REQUIRE(file.descriptor >= 0 && write(file.descriptor, data, size) == (ssize_t)size);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

static opened_capture *open_file(memory_file *file, text *error) {
    return capture_open((capture_request){.paths = (char *[]){file->path}, .count = 1}, error);
}

static void ignore_event(void *user, const event *happened) {
    (void)user;
    (void)happened;
}

static void check_cut(const replay_plan *plan) {
    excerpt part;
    text error = {0};
    audit_request asked = {.capture = plan->asked.capture, .patience = 1, .from = plan->until};
    if (excerpt_find(&part, (excerpt_request){.audit = asked, .redacts = true}, &error)) {
        memory_file file = file_with("", 0);
        FILE *out = fopen(file.path, "w");
        REQUIRE(out != NULL && cut_write(out, &part, &error) && fclose(out) == 0);
        opened_capture *cut = open_file(&file, &error);
        capture_info info;
        REQUIRE(cut != NULL && capture_read(cut, &info, ignore_event, NULL, &error));
        capture_info_free(&info);
        capture_close(cut);
        close(file.descriptor);
    }
    excerpt_free(&part);
    text_free(&error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    memory_file file = file_with(data, size);
    text error = {0};
    text script = {0};
    replay_plan plan = {0};
    opened_capture *opened = open_file(&file, &error);
    if (opened != NULL &&
        replay_plan_make(&plan, (replay_request){.capture = opened, .limits = coproto_limits_standard()},
                         &error)) {
        /* Only the limit on waiting can refuse it. */
        REQUIRE(replay_write_script(&plan, &script, &error) || strstr(script.bytes, "  wait ") != NULL);
        check_cut(&plan);
    } else {
        REQUIRE(strncmp(text_string(&error), file.path, strlen(file.path)) == 0);
    }
    replay_plan_free(&plan);
    capture_close(opened);
    text_free(&script);
    text_free(&error);
    close(file.descriptor);
    return 0;
}
