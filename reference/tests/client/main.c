/* Runs files of client vectors on the reference client. Exits 1 on a mismatch, and 2 on an unusable file. */
#include "stage.h"

#include <stdio.h>

enum { PASSED, MISMATCH, UNUSABLE, MOST_BYTES = 1 << 20 };

static cJSON *read_json(const char *path) {
    static char text[MOST_BYTES];
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return NULL;
    }
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    return cJSON_ParseWithLength(text, length);
}

static bool play_steps(stage *on, const cJSON *steps, const char *path, const char *name, const char *part) {
    int number = 0;
    const cJSON *step = NULL;
    cJSON_ArrayForEach(step, steps) {
        const char *problem = play_step(on, step);
        number++;
        if (problem != NULL) {
            printf("%s: \"%s\", %s %d, at %lld ms: %s\n", path, name, part, number,
                   (long long)on->milliseconds, problem);
            printf("  game: hour %.5f, days %.6f, weather %08X\n  sent: %s\n", on->game.calendar.hour,
                   on->game.calendar.days, (unsigned)on->game.weather,
                   on->orders.length > 0 ? on->orders.message : "nothing");
            return false;
        }
    }
    return true;
}

static int run_vector(const char *path, const cJSON *file, const cJSON *vector) {
    const char *name = cJSON_GetStringValue(member(vector, "name"));
    const char *opening_name = cJSON_GetStringValue(member(vector, "opening"));
    const cJSON *opening = member(member(file, "openings"), opening_name);
    const cJSON *steps = member(vector, "steps");
    if (name == NULL || cJSON_GetArraySize(member(vector, "rules")) == 0 || cJSON_GetArraySize(steps) == 0 ||
        (opening_name != NULL && opening == NULL)) {
        fprintf(stderr, "%s: a vector lacks its name, rules, steps or opening\n", path);
        return UNUSABLE;
    }
    stage on = {.tolerance = cJSON_GetNumberValue(member(file, "tolerance"))};
    coproto_client_init(&on.client, STAGE_EPOCH);
    bool passed =
        play_steps(&on, opening, path, name, "opening step") && play_steps(&on, steps, path, name, "step");
    return passed ? PASSED : MISMATCH;
}

static int worse(int one, int other) {
    return one > other ? one : other;
}

static int run_file(const char *path) {
    cJSON *file = read_json(path);
    const cJSON *vectors = member(file, "vectors");
    if (cJSON_GetArraySize(vectors) == 0 || !cJSON_IsNumber(member(file, "tolerance"))) {
        fprintf(stderr, "%s: cannot be read as JSON with a tolerance and vectors\n", path);
        cJSON_Delete(file);
        return UNUSABLE;
    }
    int status = PASSED;
    int passed = 0;
    const cJSON *vector = NULL;
    cJSON_ArrayForEach(vector, vectors) {
        int outcome = run_vector(path, file, vector);
        passed += outcome == PASSED;
        status = worse(status, outcome);
    }
    printf("%s: %d of %d vectors pass\n", path, passed, cJSON_GetArraySize(vectors));
    cJSON_Delete(file);
    return status;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fputs("usage: client_vectors FILE...\n", stderr);
        return UNUSABLE;
    }
    int status = PASSED;
    for (int i = 1; i < count; i++) {
        status = worse(status, run_file(arguments[i]));
    }
    return status;
}
