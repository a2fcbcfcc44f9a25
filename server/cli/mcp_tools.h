/* mcp_tools.h - what `npuscope mcp` offers an assistant. Each tool asks the API, and answers in a
 * few lines of text. */
#ifndef NPUSCOPE_CLI_MCP_TOOLS_H
#define NPUSCOPE_CLI_MCP_TOOLS_H

#include "client.h"
#include "npuscope/base/json_writer.h"
#include "npuscope/model/run.h"

struct mcp_tools {
    struct client *client;
    bool is_local;                /* The server is private, and can open this machine's profiles. */
    char latest_run[RUN_ID_SIZE]; /* The last that was opened; empty before that. */
};

/* Writes one item of `tools/list` for each. */
void mcp_tools_describe(const struct mcp_tools *tools, struct json_writer *json);

/* Fails with `no_tool` if there is none of that name. */
MUST_CHECK bool mcp_tools_call(struct mcp_tools *tools, const char *name,
                               const struct json_node *arguments, struct buffer *out,
                               struct error *error);

/* Copies a profile to the private server, and makes it the latest run. */
MUST_CHECK bool mcp_tools_open(struct mcp_tools *tools, const char *path, struct error *error);

#endif
