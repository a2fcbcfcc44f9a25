/* npuscope query: how the server starts this binary again for one SQL query or what-if. */
#include "command.h"
#include "npuscope/jobs/query.h"

extern const struct command query_command;

static int run_query(char **argv)
{
    struct sql_request request = {0};
    int64_t kind = QUERY_SQL;
    int64_t parent = 0;
    word_list operands = {0};
    const struct option options[] = {
        {"kind", "N", .integer = &kind, .max = QUERY_WHAT_IF},
        {"max-rows", "N", .integer = &request.max_rows},
        {"memory-bytes", "BYTES", .integer = &request.max_memory_bytes},
        {"parent", "PID", .integer = &parent},
        {0},
    };
    command_parse(&query_command, options, argv, &operands);
    query_serve(operands.items[0], (enum query_kind)kind, request, parent);
}

const struct command query_command = {
    .name = "query",
    .operands = "REVISION_FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_query,
};
