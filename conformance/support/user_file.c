#include "support/user_file.h"

#include "system/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_BYTES = USER_FILE_MAX_MEGABYTES << 20, MAX_CAUSE = 400 };

bool user_file_error(text *error, const char *name, unsigned line, const char *format, ...) {
    text cause = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&cause, format, arguments);
    va_end(arguments);
    text_add_string(error, name);
    if (line > 0) {
        text_printf(error, ":%u", line);
    }
    text_add_string(error, ": ");
    text_add_printable(error, cause.bytes, cause.length, MAX_CAUSE);
    text_free(&cause);
    return false;
}

static bool starts_with(const user_file *file, const char *mark) {
    return strncmp(text_string(&file->content), mark, strlen(mark)) == 0;
}

static unsigned line_at(const char *start, const char *position) {
    unsigned line = 1;
    for (; start < position; start++) {
        line += *start == '\n';
    }
    return line;
}

static bool check_content(user_file *file, text *error) {
    const char *bytes = text_string(&file->content);
    if (file->content.length > MAX_BYTES) {
        return user_file_error(error, file->name, 0, "the file is larger than %d MB",
                               USER_FILE_MAX_MEGABYTES);
    }
    if (starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff")) {
        return user_file_error(error, file->name, 1, "the file is in UTF-16; save it as UTF-8");
    }
    if (strlen(bytes) < file->content.length) {
        return user_file_error(error, file->name, line_at(bytes, bytes + strlen(bytes)),
                               "a NUL byte, as in UTF-16; save the file as UTF-8 text");
    }
    const char *carriage_return = strchr(bytes, '\r');
    if (carriage_return != NULL && carriage_return[1] != '\0' && strchr(bytes, '\n') == NULL) {
        return user_file_error(error, file->name, 1, "its lines end in CR alone; save it with LF or CRLF");
    }
    file->offset = starts_with(file, "\xef\xbb\xbf") ? 3 : 0;
    return true;
}

bool user_file_open(user_file *file, const char *path, text *error) {
    *file = (user_file){.name = path};
    file_facts found;
    if (file_look_up(path, &found) && found.kind == KIND_FOLDER) {
        return user_file_error(error, path, 0, "this is a folder, not a file");
    }
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        return user_file_error(error, path, 0, "%s", strerror(errno));
    }
    char block[16384];
    while (file->content.length <= MAX_BYTES && !feof(stream) && !ferror(stream)) {
        text_add(&file->content, block, fread(block, 1, sizeof block, stream));
    }
    int failure = ferror(stream) ? errno : 0;
    fclose(stream);
    if (failure != 0) {
        return user_file_error(error, path, 0, "%s", strerror(failure));
    }
    return check_content(file, error);
}

bool user_file_open_text(user_file *file, const char *name, const char *bytes, size_t length, text *error) {
    *file = (user_file){.name = name};
    text_add(&file->content, bytes, length > MAX_BYTES ? MAX_BYTES + 1 : length);
    return check_content(file, error);
}

void user_file_close(user_file *file) {
    text_free(&file->content);
}

char *user_file_next(user_file *file) {
    while (file->offset < file->content.length) {
        char *line = file->content.bytes + file->offset;
        size_t length = strcspn(line, "\n");
        line[length] = '\0';
        file->offset += length + 1;
        file->line++;
        line = line_trim(line);
        if (*line != '\0' && *line != '#') {
            return line;
        }
    }
    return NULL;
}

char *user_file_path_beside(const user_file *file, const char *named) {
    int folder = path_is_absolute(named) ? 0 : (int)path_folder_length(file->name);
    return string_printf("%.*s%s", folder, file->name, named);
}

bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static char *skip_blanks(char *cursor) {
    while (is_blank(*cursor)) {
        cursor++;
    }
    return cursor;
}

char *line_trim(char *line) {
    size_t length = strlen(line);
    while (length > 0 && is_blank(line[length - 1])) {
        line[--length] = '\0';
    }
    return skip_blanks(line);
}

char *line_take_word(char **rest) {
    char *word = *rest;
    char *end = word;
    while (*end != '\0' && !is_blank(*end)) {
        end++;
    }
    *rest = skip_blanks(end);
    *end = '\0';
    return end > word ? word : NULL;
}
