#include "npuscope/artifact/artifact.h"

#include <inttypes.h>

#include "npuscope/link/linker.h"

/* In the order in which they look at the files. */
static const struct artifact_family *const families[] = {&failure_family, &task_graph_family,
                                                         &op_graph_family, &kernel_family};

const char *artifact_option(const struct artifact_query *query, const char *name)
{
    return query->find ? query->find(query->context, name) : NULL;
}

bool artifact_integer_option(const struct artifact_query *query, const char *name, int64_t min,
                             int64_t max, int64_t *value, struct error *error)
{
    const char *text = artifact_option(query, name);
    int64_t number = 0;
    if (text && (!number_parse_integer(text_of(text), &number) || number < min || number > max)) {
        return FAIL(error, "bad_parameter",
                    "%s must be a whole number from %" PRId64 " to %" PRId64, name, min, max);
    }
    *value = text ? number : *value;
    return true;
}

const struct artifact_kind *artifact_kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const struct artifact_kind *kind = families[i]->kinds; kind->name; kind++) {
            if (strcmp(kind->name, name) == 0) {
                return kind;
            }
        }
    }
    return NULL;
}

void artifacts_find(struct artifact_search *search)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        families[i]->find(search);
    }
}

void artifacts_join(struct run *run, const struct analysis_settings *settings)
{
    for (size_t i = 0; run->artifact_count > 0 && i < COUNT_OF(families); i++) {
        if (families[i]->join) {
            families[i]->join(run, settings);
        }
    }
}

bool artifact_read(const struct artifact_kind *kind, const struct read_input *input,
                   const struct analysis_settings *settings, struct capture **capture,
                   struct error *error)
{
    struct capture *made = capture_new();
    if (!kind->read(input, settings, made, error)) {
        capture_free(made);
        return false;
    }
    linker_link(made);
    capture_finish(made);
    *capture = made;
    return true;
}

bool artifact_open(const struct run *run, size_t place, struct artifact *artifact,
                   struct error *error)
{
    size_t index = run->captures.count + place;
    const struct run_capture *row = &run->captures.items[index];
    *artifact = (struct artifact){run, index, store_string(run->store, row->id),
                                  store_string(run->store, row->path),
                                  artifact_kind_named(store_string(run->store, row->kind))};
    return run_open_capture(run, index, &artifact->capture, error);
}
