/* private_server.h - `serve --private`: a server for the one program that started it. It prints a
 * token and then its address, and ends and removes its data when its standard input closes. */
#ifndef NPUSCOPE_CLI_PRIVATE_SERVER_H
#define NPUSCOPE_CLI_PRIVATE_SERVER_H

#include <sys/types.h>

#include "client.h"
#include "npuscope/jobs/service.h"

/* The server's side. Prints the token; from then on, the end of the input sends it SIGTERM. */
MUST_CHECK bool private_server_announce(struct service *service, struct error *error);

/* The starter's side. */
struct private_server {
    pid_t process;
    int input;
};

MUST_CHECK bool private_server_start(struct private_server *server, struct client **client,
                                     struct error *error);

/* Waits until it has ended. It does nothing to a zeroed one. */
void private_server_stop(const struct private_server *server);

#endif
