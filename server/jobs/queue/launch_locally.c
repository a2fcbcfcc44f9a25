/* A child process, followed line by line until it ends, is cancelled or passes its time. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher.h"
#include "npuscope/base/buffer.h"
#include "npuscope/base/clock.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/program.h"

enum {
    CHECK_EVERY_MS = 50,
    READ_BYTES = 64 << 10
};

/* Returns 0 or an errno. */
static int spawn(const struct launch *launch, int input, int output, pid_t *child)
{
    char parent[32];
    snprintf(parent, sizeof parent, "--parent=%d", getpid());
    const char **argv = memory_new(launch->word_count + 3, sizeof *argv);
    argv[0] = launch->program ? launch->program : "npuscope";
    memcpy(argv + 1, launch->words, launch->word_count * sizeof *argv);
    argv[launch->word_count + 1] = launch->program ? NULL : parent;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (launch->program) {
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    }

    /* In a session of its own, Ctrl-C reaches only the server, which then ends it in good order. */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);

    const char *path = launch->program ? launch->program : program_path();
    int status = posix_spawnp(child, path, &actions, &attributes, (char *const *)argv,
                              launch->program ? launch->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(argv);
    return status;
}

/* Passes on the lines that are whole. False at the end of the output. */
static bool read_lines(const struct launch *launch, int input, struct buffer *held)
{
    ssize_t got = read(input, buffer_room(held, READ_BYTES), READ_BYTES);
    if (got <= 0) {
        return got < 0 && errno == EINTR;
    }
    held->size += (size_t)got;
    const char *last =
        launch->take_output ? NULL : memrchr(held->data + held->size - got, '\n', (size_t)got);
    if (last) {
        size_t used = (size_t)(last + 1 - held->data);
        for (struct text rest = {held->data, used}, line; text_split(&rest, '\n', &line);) {
            launch->take_line(launch->context, line);
        }
        held->size -= used;
        memmove(held->data, held->data + used, held->size);
    }
    return true;
}

/* Its output ends when it does. */
static struct launch_end follow(const struct launch *launch, int input, pid_t child)
{
    int64_t deadline_ns = clock_steady_ns() + launch->max_seconds * NS_PER_SECOND;
    struct launch_end end = {LAUNCH_EXITED};
    struct buffer held = {0};
    struct pollfd output = {.fd = input, .events = POLLIN};
    while (poll(&output, 1, CHECK_EVERY_MS) <= 0 || read_lines(launch, input, &held)) {
        bool is_cancelled = launch->take_output
                                ? !launch->take_output(launch->context, buffer_text(&held))
                                : *launch->is_cancelled;
        held.size = launch->take_output ? 0 : held.size;
        if (is_cancelled || clock_steady_ns() > deadline_ns) {
            end.how = is_cancelled ? LAUNCH_CANCELLED : LAUNCH_TIMED_OUT;
            kill(child, SIGKILL);
            break;
        }
    }
    buffer_free(&held);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (end.how != LAUNCH_EXITED) {
        return end;
    }
    return WIFSIGNALED(status) ? (struct launch_end){LAUNCH_SIGNALED, WTERMSIG(status)}
                               : (struct launch_end){LAUNCH_EXITED, WEXITSTATUS(status)};
}

struct launch_end launch_locally(const struct launch *launch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return (struct launch_end){LAUNCH_REFUSED, errno};
    }
    pid_t child = 0;
    /* A file in memory, since a pipe could fill before the child reads. */
    int input = memfd_create("input", MFD_CLOEXEC);
    bool has_input = input >= 0 && (launch->input.size == 0 ||
                                    pwrite(input, launch->input.data, launch->input.size, 0) ==
                                        (ssize_t)launch->input.size);
    int refusal = has_input ? spawn(launch, input, ends[1], &child) : errno;
    if (input >= 0) {
        close(input);
    }
    close(ends[1]);
    struct launch_end end =
        refusal ? (struct launch_end){LAUNCH_REFUSED, refusal} : follow(launch, ends[0], child);
    close(ends[0]);
    return end;
}
