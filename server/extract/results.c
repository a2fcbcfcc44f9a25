/* The vendor's results, for a capture that has no timeline to compute them from. */
#include "npuscope/export/communication_export.h"
#include "part.h"

static bool has_results(const struct part *part)
{
    size_t count;
    const struct step *steps = store_rows(part->capture->store, &marked_step_table, &count);
    return part->capture->summary.source == SOURCE_SUMMARY &&
           (part->capture->kernels.count == 0 || (count > 0 && steps->origin == STEP_FROM_VENDOR));
}

static bool is_kept(const struct part *part, struct text step)
{
    uint64_t number;
    return part->is_whole || (number_parse_unsigned(step, &number) && number < NO_INDEX &&
                              part_has_step(part, (uint32_t)number));
}

void part_write_step_times(const struct part *part, struct output *output)
{
    struct buffer whole = {0};
    if (has_results(part)) {
        export_step_trace_time(part->capture, &whole);
    }
    struct text lines = buffer_text(&whole);
    size_t kept = 0;
    for (struct text line; text_split(&lines, '\n', &line);) {
        struct text cells = line;
        struct text device;
        struct text step;
        if (text_split(&cells, ',', &device) && text_split(&cells, ',', &step) &&
            (kept == 0 || is_kept(part, step))) {
            buffer_format(&output->text, "%.*s\n", TEXT_ARGS(line));
            kept++;
        }
    }
    output->text.size = kept > 1 ? output->text.size : 0;
    buffer_free(&whole);
}

/* The keys are names of operators and links, and the figures' titles. */
static void write_scrubbed(struct scrub *scrub, struct json_writer *json, const char *key,
                           const struct json_node *node)
{
    if (json_tree_kind(node) == JSON_KIND_OBJECT) {
        json_open_object(json, key);
        JSON_TREE_EACH(member, node) {
            write_scrubbed(scrub, json, scrub_text(scrub, TEXT_CODE, text_of(member->key)).data,
                           member);
        }
        json_close_object(json);
    } else if (json_tree_kind(node) == JSON_KIND_STRING) {
        json_write_text(json, key, scrub_text(scrub, TEXT_CODE, json_tree_text(node)));
    } else {
        json_write_node(json, key, node);
    }
}

/* `whole` has a member for each step, such as "step3". It is released. */
static void write_steps(const struct part *part, struct buffer *whole, struct output *output)
{
    struct json_tree tree;
    struct error ignored;
    if (json_tree_parse(buffer_text(whole), &tree, &ignored) && json_tree_count(tree.root) > 0) {
        struct json_writer json = {&output->text};
        json_open_object(&json, NULL);
        JSON_TREE_EACH(step, tree.root) {
            if (is_kept(part, text_skip(text_of(step->key), strlen("step")))) {
                write_scrubbed(part->scrub, &json, step->key, step);
            }
        }
        json_close_object(&json);
    }
    json_tree_free(&tree);
    buffer_free(whole);
}

void part_write_communication(const struct part *part, struct output *output)
{
    if (has_results(part)) {
        struct buffer whole = {0};
        struct communication_export *export = communication_export_new(
            part->capture, export_default_device(part->capture), EXPORT_STEP_FORM);
        while (communication_export_next(export, &whole)) {
        }
        communication_export_free(export);
        write_steps(part, &whole, output);
    }
}

void part_write_matrix(const struct part *part, struct output *output)
{
    if (has_results(part)) {
        struct buffer whole = {0};
        export_communication_matrix(part->capture, export_default_device(part->capture),
                                    EXPORT_STEP_FORM, &whole);
        write_steps(part, &whole, output);
    }
}
