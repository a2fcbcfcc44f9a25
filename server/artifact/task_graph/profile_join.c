/* profile_join.c - finds the launches of a graph's kernels in the run's profiles.
 *
 * A graph is replayed, so one node has many launches. A launch is looked for by its task id, then
 * by its place on its stream, and every match is confirmed by name. */
#include <stdio.h>

#include "family.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

enum {
    MAX_CAPTURES_TRIED = 8,
    MAX_KERNELS_SKIPPED = 8, /* Nodes that may have no launch of their own, such as markers. */
    TASK_ID_MASK = 0xFFFF
};

const struct table task_join_table = {"task_graph.joins", sizeof(struct task_join)};
const struct table task_measure_table = {"task_graph.measures", sizeof(struct task_measure)};

struct tally {
    struct task_measure measure;
    int64_t longest_ns;
};

struct matcher {
    const struct task_dump *dump;
    const struct task_graph *graph; /* The one that ran. */
    const struct capture *capture;
    struct map streams;
    struct map tasks;
    ARRAY(uint32_t) kernels; /* Rows. */
    size_t *firsts;          /* By stream, into `kernels`; one more marks the end. */
    size_t *cursors;
};

static bool names_agree(const struct matcher *matcher, uint32_t row, const struct kernel *kernel)
{
    const struct task_node *node = &matcher->graph->nodes.items[row];
    struct text launched = capture_text(matcher->capture, kernel->name);
    struct text type = capture_text(matcher->capture, kernel->op_type);
    struct text name = store_text(matcher->dump->store, node->name);
    if (node->super_kernel != NO_INDEX) {
        char prefix[24];
        snprintf(prefix, sizeof prefix, "sk_%u_", node->super_kernel);
        return text_starts_with(launched, prefix);
    }
    return name.size > 0 &&
           (text_contains(launched, name.data) ||
            (type.size > 0 && text_starts_with(name, type.data)) ||
            (text_starts_with(name, "sk_entry") && text_starts_with(launched, "sk_")));
}

static uint32_t node_of(struct matcher *matcher, const struct kernel *kernel)
{
    uint32_t stream = map_get(&matcher->streams, kernel->stream);
    if (stream == NO_INDEX || kernel->model_id != matcher->dump->facts.model) {
        return NO_INDEX;
    }
    size_t first = matcher->firsts[stream];
    size_t count = matcher->firsts[stream + 1] - first;
    uint32_t place = map_get(&matcher->tasks, map_pair(stream, kernel->task_id & TASK_ID_MASK));
    if (place != NO_INDEX && !names_agree(matcher, matcher->kernels.items[place], kernel)) {
        place = NO_INDEX;
    }
    for (size_t skip = 0; place == NO_INDEX && skip < count && skip <= MAX_KERNELS_SKIPPED;
         skip++) {
        size_t next = first + (matcher->cursors[stream] + skip) % count;
        place =
            names_agree(matcher, matcher->kernels.items[next], kernel) ? (uint32_t)next : NO_INDEX;
    }
    if (place == NO_INDEX) {
        return NO_INDEX;
    }
    matcher->cursors[stream] = place - first + 1;
    return matcher->kernels.items[place];
}

static int order_by_start(uint32_t a, uint32_t b, const void *context)
{
    const struct kernel *kernels = context;
    return COMPARE(kernels[a].start_ns, kernels[b].start_ns);
}

/* Returns a tally for each node, and counts those with a launch. */
static struct tally *match_capture(struct matcher *matcher, size_t *matched)
{
    const struct kernel *kernels = matcher->capture->kernels.items;
    struct tally *tallies = bulk_new(matcher->graph->nodes.count, sizeof *tallies);
    uint32_t *order = sort_new_indexes(matcher->capture->kernels.count, order_by_start, kernels);
    memset(matcher->cursors, 0, matcher->graph->streams.count * sizeof *matcher->cursors);
    *matched = 0;
    for (size_t i = 0; i < matcher->capture->kernels.count; i++) {
        const struct kernel *kernel = &kernels[order[i]];
        uint32_t row = node_of(matcher, kernel);
        if (row == NO_INDEX || kernel->duration_ns < 0) {
            continue;
        }
        struct tally *tally = &tallies[row];
        *matched += tally->measure.launches++ == 0;
        tally->measure.total_ns = number_add(tally->measure.total_ns, kernel->duration_ns);
        if (kernel->duration_ns >= tally->longest_ns) {
            tally->longest_ns = kernel->duration_ns;
            tally->measure.slice = kernel->slice;
        }
    }
    bulk_free(order);
    return tallies;
}

static void index_kernels(struct matcher *matcher)
{
    const struct task_graph *graph = matcher->graph;
    matcher->firsts = bulk_new(graph->streams.count + 1, sizeof *matcher->firsts);
    matcher->cursors = bulk_new(graph->streams.count + 1, sizeof *matcher->cursors);
    for (uint32_t index = 0; index < graph->streams.count; index++) {
        const struct task_stream *stream = &graph->streams.items[index];
        map_put(&matcher->streams, (uint64_t)stream->id, index);
        for (uint32_t row = stream->first; row < stream->first + stream->count; row++) {
            const struct task_node *node = &graph->nodes.items[row];
            if (task_node_is_work(node) && node->task_id != NO_INDEX) {
                map_put(&matcher->tasks, map_pair(index, node->task_id & TASK_ID_MASK),
                        (uint32_t)matcher->kernels.count);
            }
            if (task_node_is_work(node)) {
                array_add(&matcher->kernels, row);
            }
        }
        matcher->firsts[index + 1] = matcher->kernels.count;
    }
}

struct suitor {
    int64_t distance;
    uint32_t capture;
};

/* A dump belongs to one process and device: most likely to the capture that lies nearest to it. */
static struct suitor *rank_captures(const struct artifact *artifact, uint32_t device, size_t *count)
{
    const struct run *run = artifact->run;
    struct suitor *suitors = bulk_new(run->captures.count, sizeof *suitors);
    *count = 0;
    for (uint32_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        const char *path = store_string(run->store, run->captures.items[i].path);
        int64_t shared = 0;
        while (path[shared] && path[shared] == artifact->path[shared]) {
            shared++;
        }
        if (capture && capture->kernels.count > 0) {
            suitors[(*count)++] =
                (struct suitor){-2 * shared - (capture->summary.device == device), i};
        }
    }
    sort_items(suitors, *count, sizeof *suitors, sort_by_leading_int64, NULL);
    return suitors;
}

static void keep_join(struct run *run, const struct matcher *matcher, const struct tally *tallies,
                      struct task_join join)
{
    const struct task_dump *dump = matcher->dump;
    for (uint32_t row = 0; row < matcher->graph->nodes.count; row++) {
        const struct task_node *node = &matcher->graph->nodes.items[row];
        struct task_measure measure = tallies[row].measure;
        measure.node = dump->facts.has_updated ? task_graph_find(&dump->origin, node->id) : row;
        measure.is_super_kernel = node->super_kernel != NO_INDEX;
        if (measure.launches > 0 && measure.node != NO_INDEX) {
            uint32_t index = store_append(run->store, &task_measure_table, &measure);
            join.first_measure = join.measure_count++ == 0 ? index : join.first_measure;
        }
    }
    store_append(run->store, &task_join_table, &join);
}

static void join_artifact(struct run *run, const struct artifact *artifact)
{
    struct task_dump dump = task_dump_of(artifact->capture->store);
    struct matcher matcher = {&dump, dump.facts.has_updated ? &dump.updated : &dump.origin};
    index_kernels(&matcher);
    struct task_join join = {(uint32_t)artifact->index, NO_INDEX, (uint32_t)matcher.kernels.count};
    struct tally *best = NULL;
    size_t most = 0;
    size_t count;
    struct suitor *suitors = rank_captures(artifact, dump.facts.device, &count);
    for (size_t i = 0; i < count && i < MAX_CAPTURES_TRIED && most < join.kernels; i++) {
        size_t matched;
        matcher.capture = run_capture(run, suitors[i].capture);
        struct tally *tallies = match_capture(&matcher, &matched);
        bulk_free(matched > most ? best : tallies);
        if (matched > most) {
            best = tallies;
            most = matched;
            join.capture = suitors[i].capture;
        }
    }
    if (best) {
        keep_join(run, &matcher, best, join);
    }
    bulk_free(best);
    bulk_free(suitors);
    bulk_free(matcher.firsts);
    bulk_free(matcher.cursors);
    array_free(&matcher.kernels);
    map_free(&matcher.streams);
    map_free(&matcher.tasks);
}

void task_graphs_join(struct run *run, const struct analysis_settings *settings)
{
    (void)settings;
    for (size_t place = 0; run->captures.count > 0 && place < run->artifact_count; place++) {
        struct artifact artifact;
        if (task_study_find(run, place, &artifact)) {
            join_artifact(run, &artifact);
        }
    }
}
