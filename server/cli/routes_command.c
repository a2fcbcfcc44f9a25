/* npuscope routes: the route table, to hold against the OpenAPI document or a proxy's rules. */
#include <stdio.h>

#include "command.h"
#include "npuscope/api/api.h"

extern const struct command routes_command;

static int run_routes(char **argv)
{
    word_list operands = {0};
    command_parse(&routes_command, (const struct option[]){{0}}, argv, &operands);
    for (const struct route *route = api_all_routes(); route->method; route++) {
        printf("%-6s %-6s %s\n", access_names[route->access], route->method, route->pattern);
    }
    return EXIT_SUCCESS;
}

const struct command routes_command = {
    .name = "routes",
    .operands = "",
    .summary = "List the routes of the API, each with the least role that may use it",
    .run = run_routes,
};
