/* Divides what is asked for into parts, and gives each its files. */
#include "npuscope/extract/extract.h"

#include "npuscope/analysis/steps.h"
#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/warning.h"
#include "part.h"

enum {
    DRAIN_BYTES = 1 << 20
};

#define TABLES "ASCEND_PROFILER_OUTPUT/"

static int order_ranges(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct number_range *)a)->first,
                   ((const struct number_range *)b)->first);
}

bool number_ranges_parse(struct text text, struct number_ranges *ranges)
{
    for (struct text last; text_split(&text, ',', &last);) {
        struct text first = {0};
        bool is_range = text_contains(last, "-");
        uint64_t from;
        uint64_t to;
        if (!text_split(&last, '-', &first) || !number_parse_unsigned(text_trim(first), &from) ||
            !number_parse_unsigned(text_trim(is_range ? last : first), &to) || from > to ||
            to >= NO_INDEX - 1) {
            return false;
        }
        array_add(ranges, (struct number_range){(uint32_t)from, (uint32_t)to});
    }
    sort_items(ranges->items, ranges->count, sizeof *ranges->items, order_ranges, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        struct number_range range = ranges->items[i];
        if (kept == 0 || range.first > ranges->items[kept - 1].last + 1) {
            ranges->items[kept++] = range;
        } else if (range.last > ranges->items[kept - 1].last) {
            ranges->items[kept - 1].last = range.last;
        }
    }
    ranges->count = kept;
    return kept > 0;
}

static bool is_asked(const struct number_ranges *ranges, uint32_t number)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (number >= ranges->items[i].first && number <= ranges->items[i].last) {
            return true;
        }
    }
    return ranges->count == 0;
}

/* NULL if it cannot be read, or holds only the profiler's statistics. */
static const struct capture *usable_capture(const struct run *run, size_t index)
{
    const struct capture *capture = run_capture(run, index);
    return capture &&
                   (capture->summary.source != SOURCE_SUMMARY || capture->kernels.count > 0 ||
                    capture->collectives.count > 0 || capture_view(capture, &step_table).count > 0)
               ? capture
               : NULL;
}

static bool check_found(const struct number_ranges *asked, const struct map *found,
                        const char *what, struct error *error)
{
    for (size_t i = 0; i < asked->count; i++) {
        for (uint32_t number = asked->items[i].first; number <= asked->items[i].last; number++) {
            if (map_get(found, number) == NO_INDEX) {
                return FAIL(error, "usage",
                            "the profile has no %s %u that can be read; `npuscope analyze --full` "
                            "lists them",
                            what, number);
            }
        }
    }
    return true;
}

static bool check_request(const struct run *run, const struct extract_request *request,
                          struct error *error)
{
    struct map ranks = {0};
    struct map numbers = {0};
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = usable_capture(run, i);
        if (capture && is_asked(&request->ranks, capture->summary.rank)) {
            map_put(&ranks, capture->summary.rank, 0);
            size_t count;
            const struct step *steps = store_rows(capture->store, &step_table, &count);
            for (size_t k = 0; k < count; k++) {
                map_put(&numbers, steps[k].step, 0);
            }
        }
    }
    bool is_there =
        check_found(&request->ranks, &ranks, "rank", error) &&
        check_found(&request->steps, &numbers, "step", error) &&
        (ranks.count > 0 ||
         FAIL(error, "usage", "there is no timeline, kernel table or result to extract from"));
    map_free(&ranks);
    map_free(&numbers);
    return is_there;
}

void output_drain(struct output *output)
{
    if (output->text.size >= DRAIN_BYTES) {
        fwrite(output->text.data, 1, output->text.size, output->file);
        output->text.size = 0;
    }
}

static bool write_file(const struct part *part, part_writer *writer, const char *path,
                       struct error *error)
{
    struct output output = {.file = fopen(path, "wx")};
    if (!output.file) {
        return FAIL_ERRNO(error, "cannot create %s", path);
    }
    writer(part, &output);
    fwrite(buffer_string(&output.text), 1, output.text.size, output.file);
    buffer_free(&output.text);
    bool is_empty = ftell(output.file) == 0;
    bool has_failed = ferror(output.file);
    if (fclose(output.file) != 0 || has_failed) {
        return FAIL_ERRNO(error, "cannot write %s", path);
    }
    return !is_empty || file_remove_tree(path, error);
}

static bool is_of_kineto(const struct capture *capture)
{
    for (size_t id = 0; id < capture->slices.count; id++) {
        if (slice_has_role(&capture->slices.items[id], ROLE_BIT(ROLE_CALL) | ROLE_BIT(ROLE_KERNEL) |
                                                           ROLE_BIT(ROLE_TASK) |
                                                           ROLE_BIT(ROLE_COLLECTIVE))) {
            return false;
        }
    }
    return capture->summary.source == SOURCE_TRACE &&
           !capture_property(capture, PROPERTY_PROFILER_INFO);
}

static bool write_part(const struct part *part, const char *stem, struct arena *arena,
                       struct error *error)
{
    if (is_of_kineto(part->capture)) {
        return write_file(part, part_write_kineto_trace,
                          arena_format(arena, "%s.pt.trace.json", stem), error);
    }
    uint32_t rank = part->capture->summary.rank;
    const struct {
        const char *name;
        part_writer *writer;
    } files[] = {
        {arena_format(arena, rank == NO_INDEX ? "profiler_info.json" : "profiler_info_%u.json",
                      rank),
         part_write_info},
        {"profiler_metadata.json", part_write_metadata},
        {TABLES "trace_view.json", part_write_ascend_trace},
        {TABLES "kernel_details.csv", part_write_kernels},
        {TABLES "memory_record.csv", part_write_memory},
        {TABLES "npu_module_mem.csv", part_write_module_memory},
        {TABLES "operator_memory.csv", part_write_allocations},
        {TABLES "step_trace_time.csv", part_write_step_times},
        {TABLES "communication.json", part_write_communication},
        {TABLES "communication_matrix.json", part_write_matrix},
    };
    bool done = file_make_folders(arena_format(arena, "%s_ascend_pt/" TABLES, stem), error);
    for (size_t i = 0; done && i < COUNT_OF(files); i++) {
        done = write_file(part, files[i].writer,
                          arena_format(arena, "%s_ascend_pt/%s", stem, files[i].name), error);
    }
    return done;
}

static bool has_any_step(const struct part *part)
{
    size_t count;
    const struct step *steps = store_rows(part->capture->store, &step_table, &count);
    bool has_one = part->is_whole;
    for (size_t i = 0; i < count; i++) {
        has_one |= part_has_step(part, steps[i].step);
    }
    return has_one;
}

/* Steps that do not follow each other become captures of their own, as two windows of a profiler
 * do: in one timeline, the steps between would read as idle time. */
static bool write_capture(const struct run *run, size_t index, const struct number_ranges *steps,
                          struct scrub *scrub, const char *folder, size_t *written,
                          struct error *error)
{
    struct arena arena = {0};
    const char *stem =
        run_has_rank_to_itself(run, index)
            ? arena_format(&arena, "%s/rank%u", folder, run->captures.items[index].rank)
            : arena_format(&arena, "%s/capture%zu", folder, index);
    bool done = true;
    for (size_t i = 0; done && (i == 0 || i < steps->count); i++) {
        struct part part = {run_capture(run, index), scrub, .is_whole = steps->count == 0};
        part.steps = part.is_whole ? part.steps : steps->items[i];
        if (has_any_step(&part)) {
            part_select(&part);
            const char *name = arena_format(&arena, part.is_whole ? "%s" : "%s_from_step%u", stem,
                                            part.steps.first);
            done = write_part(&part, name, &arena, error);
            bulk_free(part.keeps);
            ++*written;
        }
    }
    arena_free(&arena);
    return done;
}

bool extract_write(const struct run *run, const struct extract_request *request, const char *folder,
                   struct buffer *account, struct error *error)
{
    if (!check_request(run, request, error)) {
        return false;
    }
    struct scrub *scrub = request->scrubs ? scrub_new() : NULL;
    for (size_t i = 0; scrub && i < run->captures.count; i++) {
        if (run_capture(run, i)) {
            scrub_learn(scrub, run_capture(run, i),
                        store_string(run->store, run->captures.items[i].path));
        }
    }
    size_t written = 0;
    size_t failed = 0;
    size_t warnings = 0;
    bool done = true;
    for (size_t i = 0; done && i < run->captures.count; i++) {
        const struct capture *capture = usable_capture(run, i);
        failed += !capture;
        if (capture && is_asked(&request->ranks, capture->summary.rank)) {
            warnings += capture_view(capture, &warning_table).count;
            done = write_capture(run, i, &request->steps, scrub, folder, &written, error);
        }
    }
    buffer_format(account, "Captures written: %zu.\n", written);
    buffer_format(account, failed ? "Left out, as unreadable or only statistics: %zu.\n" : "",
                  failed);
    buffer_format(account, run->artifact_count ? "Dumps left out: %zu.\n" : "",
                  run->artifact_count);
    buffer_format(account,
                  warnings ? "Warnings about the input, which are not carried over: %zu.\n" : "",
                  warnings);
    scrub_free(scrub);
    return done;
}
