#include "private_server.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "npuscope/base/clock.h"
#include "npuscope/base/program.h"
#include "npuscope/catalog/token_record.h"

static void *watch_input(void *unused)
{
    for (char byte; read(STDIN_FILENO, &byte, 1) > 0;) {
    }
    kill(getpid(), SIGTERM);
    return unused;
}

bool private_server_announce(struct service *service, struct error *error)
{
    struct token_record token = {
        .name = "me", .role = TOKEN_ADMIN, .created_ns = clock_epoch_ns(), .expires_ns = NO_VALUE};
    struct catalog *catalog = service_writer(service);
    char secret[SECRET_SIZE];
    catalog_begin(catalog);
    token_record_add(catalog, &token, secret);
    if (!catalog_commit(catalog, error)) {
        return false;
    }
    pthread_t thread;
    if ((errno = pthread_create(&thread, NULL, watch_input, NULL)) != 0) {
        return FAIL_ERRNO(error, "cannot start a thread");
    }
    pthread_detach(thread);
    printf("token %s\n", secret);
    return true;
}

/* In a session of its own, a signal to the starter's group cannot cut its clean-up short. */
static int spawn(int input, int output, pid_t *process)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const char *words[] = {"npuscope", "serve", "--private", NULL};
    int status =
        posix_spawn(process, program_path(), &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

bool private_server_start(struct private_server *server, struct client **client,
                          struct error *error)
{
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0 ||
        (errno = spawn(input[0], output[1], &server->process)) != 0) {
        return FAIL_ERRNO(error, "cannot start a private server");
    }
    server->input = input[1];
    close(input[0]);
    close(output[1]);
    FILE *lines = fdopen(output[0], "r");
    if (!lines) {
        memory_exhausted();
    }
    char token[128];
    char address[128];
    bool has_started = fscanf(lines, "token %127s listening on %127s", token, address) == 2;
    fclose(lines);
    if (!has_started) {
        return FAIL(error, "io_error", "the private server did not start");
    }
    setenv("NPUSCOPE_TOKEN", token, true);
    return client_new(address, NULL, client, error);
}

void private_server_stop(const struct private_server *server)
{
    if (server->process > 0) {
        close(server->input);
        waitpid(server->process, NULL, 0);
    }
}
