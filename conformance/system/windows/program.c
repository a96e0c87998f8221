#include "system/program.h"

#include <uv.h>

#include <io.h>
#include <shlwapi.h>
#include <stdlib.h>
#include <string.h>

static const DWORD OUTPUTS[] = {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
static DWORD former_modes[ARRAYSIZE(OUTPUTS)];
static UINT former_code_page;

/* The console outlasts the program. Both outputs may be one screen, so the first mode is put back last. */
static void restore_console(void) {
    SetConsoleOutputCP(former_code_page);
    for (size_t i = ARRAYSIZE(OUTPUTS); i-- > 0;) {
        SetConsoleMode(GetStdHandle(OUTPUTS[i]), former_modes[i]);
    }
}

bool program_prepare(void) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    bool has_console = false;
    for (size_t i = 0; i < ARRAYSIZE(OUTPUTS); i++) {
        if (GetConsoleMode(GetStdHandle(OUTPUTS[i]), &former_modes[i])) {
            SetConsoleMode(GetStdHandle(OUTPUTS[i]), former_modes[i] | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            has_console = true;
        }
    }
    if (has_console) {
        former_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
        atexit(restore_console);
    }
    return true;
}

static void (*interrupt_handler)(int signal);
static _Atomic DWORD blocked_thread; /* whose calls an interrupt fails, or 0 */

static BOOL WINAPI on_console_event(DWORD event) {
    interrupt_handler(event == CTRL_C_EVENT ? SIGINT : SIGTERM);
    HANDLE thread = OpenThread(THREAD_TERMINATE, FALSE, blocked_thread);
    if (thread != NULL) {
        CancelSynchronousIo(thread);
        CloseHandle(thread);
    }
    return TRUE;
}

void program_catch_interrupts(void (*handler)(int signal), bool fails_calls) {
    interrupt_handler = handler;
    blocked_thread = fails_calls ? GetCurrentThreadId() : 0;
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

/* Windows calls its handlers in a thread of their own, so there is nothing to hold. */
void program_hold_signals(void) {}

void program_release_signals(void) {}

unsigned processor_count(void) {
    SYSTEM_INFO machine;
    GetSystemInfo(&machine);
    return machine.dwNumberOfProcessors;
}

unsigned terminal_columns(FILE *terminal) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(uv_get_osfhandle(_fileno(terminal)), &screen)
               ? (unsigned)screen.dwSize.X
               : 0;
}

/* cmd.exe reads the word first, and then the program's C library. Quotes hide all but a quote and a percent
 * sign from cmd.exe. With one of those in the word, a caret hides each special character, the quotes too. */
char *shell_quote(const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./\\:+@";
    if (*word != '\0' && word[strspn(word, PLAIN)] == '\0') {
        return strdup(word);
    }
    char *quoted = calloc(strlen(word) + 2, 3);
    if (quoted == NULL) {
        return NULL;
    }
    const char *special = strpbrk(word, "\"%") != NULL ? "\"%^&|<>()!" : "";
    const char *quote = *special != '\0' ? "^\"" : "\"";
    char *end = quoted + sprintf(quoted, "%s", quote);
    for (; *word != '\0'; word++) {
        char after_backslashes = word[strspn(word, "\\")];
        if (after_backslashes == '"' || after_backslashes == '\0') {
            *end++ = '\\';
        }
        if (strchr(special, *word) != NULL) {
            *end++ = '^';
        }
        *end++ = *word;
    }
    sprintf(end, "%s", quote);
    return quoted;
}

bool glob_matches(const char *glob, const char *name) {
    char leading[MAX_PATH];
    return PathMatchSpecA(name, glob) ||
           (snprintf(leading, sizeof leading, "%s/*", glob) < MAX_PATH && PathMatchSpecA(name, leading));
}
