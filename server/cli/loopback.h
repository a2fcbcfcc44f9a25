/* loopback.h - whether a connection would stay on this machine. It asks no name server, which a
 * machine behind a proxy often lacks. Not thread-safe. */
#ifndef NPUSCOPE_CLI_LOOPBACK_H
#define NPUSCOPE_CLI_LOOPBACK_H

#include <stdbool.h>

/* `host` is as in a URL: a name, an IPv4 address in any notation, or an IPv6 one in brackets. */
bool loopback_is_named(const char *host);

#endif
