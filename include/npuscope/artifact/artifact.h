/* artifact.h - the dumps that come with profiles: kernel objects and profiles, task graphs,
 * operation graphs, allocator snapshots and flight records.
 *
 * A worker parses each into tables of its own store. That store is a capture's, so an artifact with
 * a timeline is served by the same routes; but it is listed apart and no analysis counts it. */
#ifndef NPUSCOPE_ARTIFACT_ARTIFACT_H
#define NPUSCOPE_ARTIFACT_ARTIFACT_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/run.h"
#include "npuscope/read/read.h"

struct artifact_search;

/* One that has been read. */
struct artifact {
    const struct run *run;
    size_t index; /* For run_open_capture(). */
    const char *id;
    const char *path;
    const struct artifact_kind *kind;
    const struct capture *capture; /* Its store, and its timeline if it has one. */
};

/* The options of a request, such as `soc`. Zeroed, it has none. */
struct artifact_query {
    const char *(*find)(const void *context, const char *name);
    const void *context;
};

/* NULL if it is absent. */
const char *artifact_option(const struct artifact_query *query, const char *name);

/* Leaves `*value` alone if the option is absent. Fails with `bad_parameter`. */
MUST_CHECK bool artifact_integer_option(const struct artifact_query *query, const char *name,
                                        int64_t min, int64_t max, int64_t *value,
                                        struct error *error);

struct artifact_kind {
    const char *name;

    /* In a worker: fills a new capture from the files that were claimed for it. The caller links
     * and finishes it. An error names the file and the cause. */
    bool (*read)(const struct read_input *input, const struct analysis_settings *settings,
                 struct capture *capture, struct error *error);

    /* In the server, from the stores alone: writes the members of the open `analysis` object. */
    bool (*write)(const struct artifact *artifact, const struct artifact_query *query,
                  struct json_writer *json, struct error *error);

    /* Adds one English sentence on it, for lists and the terminal. It must be quick. */
    void (*describe)(const struct artifact *artifact, struct buffer *out);
};

struct artifact_family {
    const struct artifact_kind *kinds; /* Ends with one that has no name. */
    void (*find)(struct artifact_search *search);
    /* Optional: joins its artifacts to the run's captures, in tables of the run's store. */
    void (*join)(struct run *run, const struct analysis_settings *settings);
};

extern const struct artifact_family failure_family;
extern const struct artifact_family kernel_family;
extern const struct artifact_family task_graph_family;
extern const struct artifact_family op_graph_family;

/* NULL if there is none. */
const struct artifact_kind *artifact_kind_named(const char *name);

/* Each asks every family in turn. */
void artifacts_find(struct artifact_search *search);
void artifacts_join(struct run *run, const struct analysis_settings *settings);

/* Reads and finishes one. */
MUST_CHECK bool artifact_read(const struct artifact_kind *kind, const struct read_input *input,
                              const struct analysis_settings *settings, struct capture **capture,
                              struct error *error);

/* The run's artifact at `place`, from 0 to `run->artifact_count`. Its names are filled either way;
 * it fails with the artifact's own error if that could not be read. */
MUST_CHECK bool artifact_open(const struct run *run, size_t place, struct artifact *artifact,
                              struct error *error);

#endif
