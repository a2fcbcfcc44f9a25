/* npuscope query: how the server starts this binary again for one SQL query. */
#include "command.h"
#include "npuscope/jobs/query.h"

extern const struct command query_command;

static int run_query(char **argv)
{
    struct sql_request request = {0};
    int64_t parent = 0;
    word_list operands = {0};
    const struct option options[] = {
        {"csv", .flag = &request.as_csv},
        {"max-rows", "N", .integer = &request.max_rows},
        {"memory-bytes", "BYTES", .integer = &request.max_memory_bytes},
        {"parent", "PID", .integer = &parent},
        {0},
    };
    command_parse(&query_command, options, argv, &operands);
    query_serve(operands.items[0], request, parent);
}

const struct command query_command = {
    .name = "query",
    .operands = "REVISION_FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_query,
};
