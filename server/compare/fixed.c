/* The findings of a baseline that the run no longer has, with what was predicted for them. */
#include "comparison.h"
#include "npuscope/base/map.h"
#include "npuscope/findings/findings.h"

/* The keys of a subject that tell two findings of one code apart. */
static uint64_t identity_of(const struct store *store, const struct finding_row *row)
{
    static const char *const keys[] = {"rank", "src", "dst", "pattern", "layer"};
    struct buffer identity = {0};
    struct json_writer json = {.out = &identity};
    struct json_tree subject;
    struct error ignored;
    buffer_add_text(&identity, store_text(store, row->code));
    bool has_shapes = text_is(store_text(store, row->code), "slow_kernel");
    if (json_tree_parse(store_text(store, row->subject), &subject, &ignored)) {
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            buffer_format(&identity, ",%.*s",
                          TEXT_ARGS(json_tree_text(json_tree_get(subject.root, keys[i]))));
        }
        const struct json_node *kernels =
            json_tree_get(subject.root, has_shapes ? "input_shapes" : "types");
        if (kernels) {
            json_write_node(&json, NULL, kernels);
        }
    }
    uint64_t hash = text_hash(buffer_text(&identity));
    json_tree_free(&subject);
    buffer_free(&identity);
    return hash;
}

void comparison_write_fixed(const struct comparison *comparison, struct json_writer *json)
{
    const struct store *before = comparison->baseline.side.run->store;
    const struct store *after = comparison->run.side.run->store;
    size_t count;
    const struct finding_row *rows = store_rows(after, &finding_tables[LANGUAGE_ENGLISH], &count);
    struct map remaining = {0};
    for (size_t i = 0; i < count; i++) {
        map_put(&remaining, identity_of(after, &rows[i]), 0);
    }
    rows = store_rows(before, &finding_tables[LANGUAGE_ENGLISH], &count);
    const struct finding_row *chinese =
        store_rows(before, &finding_tables[LANGUAGE_CHINESE], &count);
    int64_t before_ns = findings_mean_step_ns(comparison->baseline.side.run);
    int64_t after_ns = findings_mean_step_ns(comparison->run.side.run);
    json_open_array(json, "fixed_findings");
    for (size_t i = 0; before_ns != NO_VALUE && after_ns != NO_VALUE && i < count; i++) {
        if (rows[i].impact_ns > 0 &&
            map_get(&remaining, identity_of(before, &rows[i])) == NO_INDEX) {
            json_open_object(json, NULL);
            json_write_string(json, "code", store_string(before, rows[i].code));
            json_write_raw(json, "subject", store_text(before, rows[i].subject));
            json_write_string(json, "title", store_string(before, rows[i].title));
            json_write_string(json, "title_zh", store_string(before, chinese[i].title));
            json_write_integer(
                json, "predicted_ns",
                rows[i].per_step_ns == NO_VALUE
                    ? (rows[i].replayed_ns == NO_VALUE ? rows[i].impact_ns : rows[i].replayed_ns)
                    : rows[i].per_step_ns);
            json_write_bool(json, "is_replayed", rows[i].replayed_ns != NO_VALUE);
            json_write_integer(json, "gained_ns", before_ns - after_ns);
            json_close_object(json);
        }
    }
    json_close_array(json);
    map_free(&remaining);
}
