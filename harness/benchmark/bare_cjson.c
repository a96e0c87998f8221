/* The benchmark's yardstick: parses and frees each line of a file, and prints how many were JSON. */
#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static char buffer[65536];
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (file == NULL) {
        fputs("Usage: bare_cjson READABLE-FILE\n", stderr);
        return 2;
    }
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    char *line = NULL;
    size_t capacity = 0, parsed = 0;
    ssize_t length;
    while ((length = getline(&line, &capacity, file)) >= 0) {
        cJSON *tree = cJSON_ParseWithLength(line, (size_t)length);
        parsed += tree != NULL;
        cJSON_Delete(tree);
    }
    free(line);
    fclose(file);
    printf("%zu\n", parsed);
    return 0;
}
