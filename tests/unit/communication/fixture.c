#include "fixture.h"

#include <stdio.h>

#include "npuscope/model/builder.h"

static struct capture *capture;
static struct step_gaps gaps;
static struct json_tree exported;

void fixture_free(void)
{
    capture_free(capture);
    capture = NULL;
    array_free(&gaps);
    json_tree_free(&exported);
    exported = (struct json_tree){0};
}

struct capture *fixture_new(void)
{
    fixture_free();
    capture = capture_new();
    capture->summary.device = 0;
    return capture;
}

uint32_t fixture_slice(const char *name, enum role role, uint32_t device, int64_t start_ns,
                       int64_t end_ns)
{
    uint32_t process = builder_named_process(capture, LAYER_HARDWARE, "Process", device);
    struct slice slice = {.start_ns = FIXTURE_EPOCH_NS + start_ns,
                          .duration_ns = end_ns - start_ns,
                          .name = store_intern_string(capture->store, name),
                          .track = builder_numbered_track(capture, process, "Track", 1, device),
                          .role = role};
    return builder_add_slice(capture, &slice, NO_VALUE, (struct text){0});
}

uint32_t fixture_kernel(int64_t start_ns, int64_t end_ns)
{
    return fixture_slice("MatMul", ROLE_KERNEL, 0, start_ns, end_ns);
}

uint32_t fixture_operator(const char *name, int64_t start_ns, int64_t end_ns)
{
    struct collective collective = collective_unknown();
    collective.slice = fixture_slice(name, ROLE_COLLECTIVE, 0, start_ns, end_ns);
    collective.name = store_intern_string(capture->store, name);
    collective.start_ns = FIXTURE_EPOCH_NS + start_ns;
    collective.duration_ns = end_ns - start_ns;
    array_add(&capture->collectives, collective);
    return collective.slice;
}

void fixture_launch(int64_t call_ns, uint32_t slice)
{
    uint32_t call = fixture_slice("Node@launch", ROLE_CALL, NO_INDEX, call_ns, call_ns + 1);
    array_add(&capture->links, (struct link){call, slice, .kind = LINK_NODE_TASK});
}

void fixture_tasks(const struct fixture_task *tasks, size_t count, enum fixture_flags flags)
{
    int64_t elapsed_ns[16] = {0};
    for (const struct fixture_task *given = tasks; given < tasks + count; given++) {
        const char *usual = given->kind == TASK_RDMA_SEND ? "RDMA" : "SDMA";
        struct collective_task task = {
            .start_ns = array_last(&capture->collectives)->start_ns + elapsed_ns[given->plane],
            .duration_ns = given->us * 1000,
            .size_bytes = given->bytes,
            .collective = (uint32_t)capture->collectives.count - 1,
            .plane = given->plane,
            .dst_rank = given->dst,
            .transport =
                store_intern_string(capture->store, given->transport ? given->transport : usual),
            .link = store_intern_string(capture->store, given->link),
            .kind = given->kind};
        if (flags == WITH_FLAGS) {
            task.master = given->plane == 0 ? MASTER_YES : MASTER_NO;
            task.payload = given->is_payload ? PAYLOAD_YES : PAYLOAD_NO;
        }
        elapsed_ns[given->plane] += llround(task.duration_ns);
        array_add(&capture->collective_tasks, task);
    }
}

struct communication fixture_analyse(const char *step_pattern)
{
    struct analysis_settings settings = analysis_settings_default();
    snprintf(settings.step_pattern, sizeof settings.step_pattern, "%s", step_pattern);
    link_build_indexes(capture);
    array_free(&gaps);
    gaps = steps_analyse(capture, &settings);
    steps_follow_iterations(capture, &settings, NULL, 0);
    communication_analyse(capture, &settings);
    return communication_of(capture);
}

const struct step_gaps *fixture_gaps(void)
{
    return &gaps;
}

static const struct json_node *parse(struct buffer *text)
{
    struct error error;
    json_tree_free(&exported);
    cr_assert(json_tree_parse(buffer_text(text), &exported, &error), "%s", error.message);
    buffer_free(text);
    return exported.root;
}

const struct json_node *fixture_export(enum export_form form)
{
    struct buffer text = {0};
    struct communication_export *export = communication_export_new(capture, 0, form);
    while (communication_export_next(export, &text)) {
    }
    communication_export_free(export);
    return parse(&text);
}

const struct json_node *fixture_export_matrix(enum export_form form)
{
    struct buffer text = {0};
    export_communication_matrix(capture, 0, form, &text);
    return parse(&text);
}

const struct json_node *fixture_node(const struct json_node *root, const char *path)
{
    struct text rest = text_of(path);
    for (struct text part; text_split(&rest, '|', &part);) {
        char *key = memory_format("%.*s", TEXT_ARGS(part));
        root = json_tree_get(root, key);
        free(key);
    }
    return root;
}

double fixture_number(const struct json_node *root, const char *path)
{
    return json_tree_real(fixture_node(root, path), NAN);
}
