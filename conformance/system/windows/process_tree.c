/* The command runs in a job object, which Windows empties when its handle closes, also if this program is
 * killed. uv_spawn cannot put a process in a job before it starts others. */
#include "system/process_tree.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PROCESSES = 64, LONGEST_COMMAND = 8192, GIVE_UP_MILLISECONDS = 6000 };

/* In ntdll.dll, which has no header for them. */
LONG NTAPI NtSuspendProcess(HANDLE process);
LONG NTAPI NtResumeProcess(HANDLE process);

typedef struct {
    HANDLE handles[MOST_PROCESSES];
    DWORD count;
} process_list;

struct process_tree {
    HANDLE job, shell;
    process_list paused;
};

static int last_failure(void) {
    return uv_translate_sys_error((int)GetLastError());
}

/* The list of handles keeps a child from inheriting the pipes that another thread is giving to its own. */
static int create_shell(const char *command, HANDLE streams[3], PROCESS_INFORMATION *created) {
    const char *shell = getenv("COMSPEC");
    char line[LONGEST_COMMAND];
    if (snprintf(line, sizeof line, "\"%s\" /d /s /c \"%s\"", shell != NULL ? shell : "cmd.exe", command) >=
        LONGEST_COMMAND) {
        return UV_E2BIG;
    }
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXA startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdInput = streams[0],
                                              .hStdOutput = streams[1],
                                              .hStdError = streams[2]},
                              .lpAttributeList = malloc(size)};
    if (startup.lpAttributeList == NULL) {
        return UV_ENOMEM;
    }
    InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
    /* In a group of its own, the relay does not get the Ctrl-C that is meant for this program. */
    DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT;
    bool is_created =
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                                  3 * sizeof *streams, NULL, NULL) &&
        CreateProcessA(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup.StartupInfo, created);
    int status = is_created ? 0 : last_failure();
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    free(startup.lpAttributeList);
    return status;
}

static HANDLE inheritable(uv_file stream) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    if (stream < 0) {
        return CreateFileA("NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited, OPEN_EXISTING,
                           0, NULL);
    }
    HANDLE copy = NULL;
    DuplicateHandle(GetCurrentProcess(), uv_get_osfhandle(stream), GetCurrentProcess(), &copy, 0, TRUE,
                    DUPLICATE_SAME_ACCESS);
    return copy;
}

static int start_in_job(process_tree *tree, const char *command, process_streams streams) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    /* Without the second flag, a relay that crashes would wait in a dialog. */
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    tree->job = CreateJobObjectA(NULL, NULL);
    if (tree->job == NULL ||
        !SetInformationJobObject(tree->job, JobObjectExtendedLimitInformation, &limits, sizeof limits)) {
        return last_failure();
    }
    HANDLE copies[] = {inheritable(streams.input), inheritable(streams.output), inheritable(streams.errors)};
    PROCESS_INFORMATION created = {0};
    int status = create_shell(command, copies, &created);
    for (size_t i = 0; i < ARRAYSIZE(copies); i++) {
        CloseHandle(copies[i]);
    }
    if (status != 0) {
        return status;
    }
    tree->shell = created.hProcess;
    if (AssignProcessToJobObject(tree->job, tree->shell)) {
        ResumeThread(created.hThread);
    } else {
        status = last_failure();
        TerminateProcess(tree->shell, 1);
    }
    CloseHandle(created.hThread);
    return status;
}

int process_tree_start(const char *command, process_streams streams, process_tree **started) {
    process_tree *tree = calloc(1, sizeof *tree);
    if (tree == NULL) {
        return UV_ENOMEM;
    }
    int status = start_in_job(tree, command, streams);
    if (status != 0) {
        process_tree_stop(tree);
        return status;
    }
    *started = tree;
    return 0;
}

process_end process_tree_check(const process_tree *tree) {
    DWORD status = 0;
    bool has_ended =
        WaitForSingleObject(tree->shell, 0) == WAIT_OBJECT_0 && GetExitCodeProcess(tree->shell, &status);
    return (process_end){has_ended, status, 0};
}

/* An id may have passed to a stranger since it was listed, so each process is asked for its job. */
static process_list open_members(const process_tree *tree) {
    union {
        JOBOBJECT_BASIC_PROCESS_ID_LIST list;
        ULONG_PTR room[MOST_PROCESSES];
    } members = {0};
    QueryInformationJobObject(tree->job, JobObjectBasicProcessIdList, &members, sizeof members, NULL);
    const ULONG_PTR *ids =
        members.room + offsetof(JOBOBJECT_BASIC_PROCESS_ID_LIST, ProcessIdList) / sizeof *ids;
    process_list opened = {0};
    for (DWORD i = 0; i < members.list.NumberOfProcessIdsInList; i++) {
        HANDLE process = OpenProcess(PROCESS_SUSPEND_RESUME | PROCESS_QUERY_INFORMATION | SYNCHRONIZE, FALSE,
                                     (DWORD)ids[i]);
        BOOL is_member = FALSE;
        if (process != NULL && IsProcessInJob(process, tree->job, &is_member) && is_member) {
            opened.handles[opened.count++] = process;
        } else if (process != NULL) {
            CloseHandle(process);
        }
    }
    return opened;
}

void process_tree_set_paused(process_tree *tree, bool paused) {
    while (tree->paused.count > 0) {
        HANDLE process = tree->paused.handles[--tree->paused.count];
        NtResumeProcess(process);
        CloseHandle(process);
    }
    if (paused) {
        tree->paused = open_members(tree);
        for (DWORD i = 0; i < tree->paused.count; i++) {
            NtSuspendProcess(tree->paused.handles[i]);
        }
    }
}

bool process_tree_stop_attached(process_tree *tree) {
    process_tree_set_paused(tree, false);
    process_list members = open_members(tree);
    TerminateJobObject(tree->job, 1);
    while (members.count > 0) {
        WaitForSingleObject(members.handles[--members.count], GIVE_UP_MILLISECONDS);
        CloseHandle(members.handles[members.count]);
    }
    return false;
}

void process_tree_stop(process_tree *tree) {
    if (tree->job != NULL) {
        process_tree_stop_attached(tree);
        CloseHandle(tree->job);
    }
    if (tree->shell != NULL) {
        CloseHandle(tree->shell);
    }
    free(tree);
}

const char *signal_name(int number) {
    (void)number;
    return NULL;
}
