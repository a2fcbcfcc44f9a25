/* demo.c - rehearses the job, then writes a folder for each rank and planted.json. */
#include <dirent.h>
#include <stdio.h>

#include "dumps.h"
#include "npuscope/base/file.h"

#define WATCHDOG_NS (6000 * MILLISECOND) /* How long a hung job waits before it is ended. */

struct demo {
    struct job job;
    struct program *programs; /* One for each stage. */
    struct network network;
    int64_t abort_ns;
    struct buffer text;
};

static struct rank *start_rank(struct demo *demo, uint32_t number, struct recorder *recorder,
                               struct dumps *dumps)
{
    return rank_new(number, &demo->programs[job_stage_of(&demo->job, number)], &demo->network,
                    recorder, dumps);
}

static void rehearse(struct demo *demo)
{
    uint32_t count = demo->job.options.ranks;
    struct rank **ranks = memory_new(count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = start_rank(demo, i, NULL, NULL);
    }
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (uint32_t i = 0; i < count; i++) {
            has_moved |= rank_run(ranks[i]);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        demo->abort_ns = number_max(demo->abort_ns, rank_time_ns(ranks[i]) + WATCHDOG_NS);
        rank_free(ranks[i]);
    }
    free(ranks);
}

static void describe_profiler(const struct job *job, uint32_t rank, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_open_object(json, "config");
    json_open_object(json, "common_config");
    json_write_raw(json, "activities",
                   text_of("[\"ProfilerActivity.CPU\",\"ProfilerActivity.NPU\"]"));
    json_open_object(json, "schedule");
    json_write_integer(json, "wait", 0);
    json_write_integer(json, "warmup", 1);
    json_write_integer(json, "active", job->options.steps);
    json_write_integer(json, "repeat", 1);
    json_write_integer(json, "skip_first", FIRST_STEP_NUMBER - 1);
    json_close_object(json);
    json_write_bool(json, "record_shapes", true);
    json_write_bool(json, "profile_memory", true);
    json_write_bool(json, "with_stack", !job->options.omits_stacks);
    json_write_bool(json, "with_flops", false);
    json_write_bool(json, "with_modules", !job->options.omits_stacks);
    json_close_object(json);
    json_open_object(json, "experimental_config");
    json_write_string(json, "_profiler_level", "Level1");
    json_write_string(json, "_aic_metrics", "ACL_AICORE_NONE");
    json_write_string(json, "_export_type", "text");
    json_close_object(json);
    json_close_object(json);
    json_write_index(json, "rank_id", rank);
    json_write_string(json, "torch_npu_version", "synthetic");
    json_write_string(json, "cann_version", "synthetic");
    json_close_object(json);
}

static void describe_group(const struct job *job, enum group_role role, uint32_t rank,
                           struct json_writer *json)
{
    struct job_group group = job_group_of(job, role, rank);
    if (group.size == 0) {
        return;
    }
    char identifier[GROUP_IDENTIFIER_SIZE];
    job_group_identifier(&group, identifier);
    json_open_object(json, identifier);
    json_write_string(json, "group_name", group_role_names[role]);
    json_write_index(json, "group_rank", group.place);
    json_open_array(json, "global_ranks");
    for (uint32_t place = 0; place < group.size; place++) {
        json_write_index(json, NULL, job_group_member(&group, place));
    }
    json_close_array(json);
    json_close_object(json);
}

static void describe_parallelism(const struct job *job, uint32_t rank, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_write_string(json, "synthetic", "Made by npuscope demo. Nothing here was measured.");
    if (job->options.is_inference) {
        json_close_object(json);
        return;
    }
    json_open_object(json, "distributed_args");
    json_write_index(json, "tensor_model_parallel_size", job->tensor_size);
    json_write_index(json, "pipeline_model_parallel_size", job->pipeline_size);
    json_write_index(json, "data_parallel_size", job->data_size);
    json_write_index(json, "context_parallel_size", 1);
    json_write_index(json, "expert_model_parallel_size", 1);
    json_write_bool(json, "sequence_parallel", false);
    json_write_index(json, "rank", rank);
    json_write_index(json, "world_size", job->options.ranks);
    json_close_object(json);
    json_open_object(json, "parallel_group_info");
    for (enum group_role role = 0; role < GROUP_ROLE_COUNT; role++) {
        describe_group(job, role, rank, json);
    }
    json_close_object(json);
    json_close_object(json);
}

/* Writes what has been put in `demo->text`, and empties that. */
static bool save_text(struct demo *demo, const char *folder, const char *name, struct error *error)
{
    buffer_add_char(&demo->text, '\n');
    char *path = path_join(folder, name);
    bool is_written = file_write(path, buffer_text(&demo->text), error);
    free(path);
    demo->text.size = 0;
    return is_written;
}

static bool write_descriptions(struct demo *demo, uint32_t rank, const char *folder,
                               struct error *error)
{
    char name[48];
    snprintf(name, sizeof name, "profiler_info_%u.json", rank);
    describe_profiler(&demo->job, rank, &(struct json_writer){.out = &demo->text});
    if (!save_text(demo, folder, name, error)) {
        return false;
    }
    describe_parallelism(&demo->job, rank, &(struct json_writer){.out = &demo->text});
    return save_text(demo, folder, "profiler_metadata.json", error);
}

static bool record_rank(struct demo *demo, uint32_t number, const char *folder, const char *root,
                        struct error *error)
{
    struct recorder *recorder = recorder_new(&demo->job, number, folder);
    struct dumps *dumps = demo->job.options.has_dumps ? dumps_new() : NULL;
    struct rank *rank = start_rank(demo, number, recorder, dumps);
    rank_run(rank);
    rank_stop(rank, demo->abort_ns);
    rank_free(rank);
    bool is_written = recorder_finish(recorder, error);
    return (!dumps || dumps_finish(dumps, &demo->job, number, root, error)) && is_written;
}

static bool write_rank(struct demo *demo, uint32_t rank, const char *root, struct error *error)
{
    char *folder = memory_format("%s/synthetic_rank%u_ascend_pt", root, rank);
    char *output = path_join(folder, "ASCEND_PROFILER_OUTPUT");
    bool is_written = file_make_folders(output, error) &&
                      write_descriptions(demo, rank, folder, error) &&
                      record_rank(demo, rank, output, root, error);
    free(output);
    free(folder);
    return is_written;
}

/* Ranks left over from another job would be read as part of this one. */
static bool make_empty_folder(const char *folder, struct error *error)
{
    if (!file_make_folders(folder, error)) {
        return false;
    }
    DIR *directory = opendir(folder);
    if (!directory) {
        return FAIL_ERRNO(error, "Cannot open %s", folder);
    }
    bool is_empty = true;
    for (const struct dirent *entry; is_empty && (entry = readdir(directory));) {
        is_empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    }
    closedir(directory);
    return is_empty ||
           FAIL(error, "bad_parameter", "%s is not empty. Name a new or empty folder.", folder);
}

bool demo_write(const char *folder, const struct demo_options *options, struct error *error)
{
    struct demo demo = {.network.job = &demo.job};
    if (!job_plan(options, &demo.job, error) || !make_empty_folder(folder, error)) {
        return false;
    }
    demo.programs = memory_new(demo.job.pipeline_size, sizeof *demo.programs);
    for (uint32_t stage = 0; stage < demo.job.pipeline_size; stage++) {
        if (options->is_inference) {
            serving_program_build(&demo.job, &demo.programs[stage]);
        } else {
            program_build(&demo.job, stage, &demo.programs[stage]);
        }
    }
    rehearse(&demo);

    job_describe(&demo.job, &(struct json_writer){.out = &demo.text});
    bool is_written = save_text(&demo, folder, "planted.json", error);
    for (uint32_t rank = 0; is_written && rank < demo.job.options.written_ranks; rank++) {
        is_written = write_rank(&demo, rank, folder, error);
    }

    for (uint32_t stage = 0; stage < demo.job.pipeline_size; stage++) {
        program_free(&demo.programs[stage]);
    }
    free(demo.programs);
    network_free(&demo.network);
    buffer_free(&demo.text);
    return is_written;
}
