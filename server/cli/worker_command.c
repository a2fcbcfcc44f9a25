/* npuscope worker: how the server starts this binary again for one job. */
#include "command.h"
#include "npuscope/base/json_scan.h"
#include "npuscope/jobs/worker.h"

extern const struct command worker_command;

static int run_worker(char **argv)
{
    struct worker_order order = {.settings = "{}", .limits = limits_default()};
    struct limits *limits = &order.limits;
    word_list operands = {0};
    const struct option options[] = {
        {"build", "N", .integer = &order.build},
        {"first-item", "N", .integer = &order.first_item, .max = UINT32_MAX},
        {"item-count", "N", .integer = &order.item_count, .max = UINT32_MAX},
        {"published-bytes", "BYTES", .integer = &order.published_bytes},
        {"published-stores", "N", .integer = &order.published_stores},
        {"body-name", "NAME", .string = &order.body_name},
        {"settings", "JSON", .string = &order.settings},
        {"ahead", .flag = &order.reads_ahead},
        {"parent", "PID", .integer = &order.parent},
        {"max-unpacked-bytes", "BYTES", .integer = &limits->max_unpacked_bytes},
        {"max-files", "N", .integer = &limits->max_files},
        {"max-event-bytes", "BYTES", .integer = &limits->max_event_bytes},
        {"max-json-depth", "N", .integer = &limits->max_json_depth, .max = JSON_MAX_DEPTH},
        {"worker-memory-bytes", "BYTES", .integer = &limits->worker_memory_bytes},
        {0},
    };
    command_parse(&worker_command, options, argv, &operands);
    order.kind = operands.items[0];
    order.run_folder = operands.items[1];
    array_free(&operands);
    if (limits->worker_memory_bytes == 0) {
        limits_settle(limits);
    }
    return worker_run(&order);
}

const struct command worker_command = {
    .name = "worker",
    .operands = "KIND RUN_FOLDER",
    .min_operands = 2,
    .max_operands = 2,
    .run = run_worker,
};
