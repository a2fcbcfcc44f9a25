/* run_record.h - the catalogue's rows about runs.
 *
 * Each analysis of a run is a numbered build with a folder of its own. Publishing one is the commit
 * that makes it `published_build`. */
#ifndef NPUSCOPE_CATALOG_RUN_RECORD_H
#define NPUSCOPE_CATALOG_RUN_RECORD_H

#include <stdint.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/catalog/catalog.h"

/* Stored by name. */
enum run_state {
    RUN_RECEIVING,
    RUN_QUEUED,
    RUN_RUNNING,
    RUN_READY,
    RUN_FAILED,
    RUN_CANCELLED,
    RUN_STATE_COUNT
};

extern const char *const run_state_names[RUN_STATE_COUNT];

/* What a user says about a run. As a change, NULL leaves a member alone, and the objects are JSON
 * merge patches: null removes a key. */
struct run_draft {
    const char *name;
    const char *labels;   /* A JSON object of strings. */
    const char *settings; /* A JSON object: only those that were set. */
    const bool *keeps;    /* Only as a change; a record has `is_kept`. */
};

/* What is known of a published build without opening it. */
struct run_summary {
    int64_t size_bytes;
    int64_t capture_count;
    int64_t failed_capture_count;
    int64_t rank_count;
    const char *warnings; /* A JSON array. */
};

struct run_record {
    const char *id;
    struct run_draft draft;
    const char *body_name; /* Of an upload that came as one body. May be NULL. */
    int64_t created_ns;
    uint8_t state;          /* enum run_state */
    const char *error_code; /* Why the last build or the upload came to nothing; else NULL. */
    const char *error_detail;

    bool is_kept;          /* Retention leaves it alone. */
    const char *baselines; /* A JSON array of the names that stand for it. */
    int64_t note_count;

    int64_t revision;        /* How many builds have been published. */
    int64_t build;           /* The last that was started; 0 for none. */
    int64_t published_build; /* 0 for none. */
    struct run_summary summary;

    /* While it has jobs. The weights are those of its jobs that read captures. */
    int64_t job_kind; /* enum job_kind, or NO_VALUE. */
    int64_t total_weight;
    int64_t remaining_weight;
    double progress; /* Not stored. */
};

typedef ARRAY(struct run_record) run_record_list;

/* Strings go in `arena`. The list is newest first. */
bool run_record_find(struct catalog *catalog, const char *id, struct arena *arena,
                     struct run_record *record);
void run_record_list_all(struct catalog *catalog, struct arena *arena, run_record_list *records);

struct label_use {
    const char *label; /* KEY=VALUE */
    int64_t run_count;
};

typedef ARRAY(struct label_use) label_use_list;

/* Every label that a run has, in the order of their text. */
void run_record_list_labels(struct catalog *catalog, struct arena *arena, label_use_list *uses);

/* In the state `receiving`. */
void run_record_add(struct catalog *catalog, const char *id, const struct run_draft *draft,
                    const char *body_name, int64_t size_bytes);
void run_record_edit(struct catalog *catalog, const char *id, const struct run_draft *change);

/* Also removes its jobs, upload and import. */
void run_record_remove(struct catalog *catalog, const char *id);

/* Drops the run's jobs, and queues the first job of a new build. */
void run_record_start_build(struct catalog *catalog, const char *id);

/* Both drop the run's jobs. After the second, a run with an earlier build stays `ready`. */
void run_record_publish(struct catalog *catalog, const char *id, const struct run_summary *summary);
void run_record_end_build(struct catalog *catalog, const char *id, enum run_state state,
                          const struct error *reason);

void run_record_unpublish(struct catalog *catalog, const char *id);
void run_record_clear_size(struct catalog *catalog, const char *id);

/* For a run that is added again, from its folder. */
void run_record_backdate(struct catalog *catalog, const char *id, int64_t created_ns,
                         int64_t last_build);

/* The run that a local path became, if the path has not changed since; else NULL. */
const char *import_record_find(struct catalog *catalog, const char *path, int64_t fingerprint,
                               struct arena *arena);
void import_record_put(struct catalog *catalog, const char *path, int64_t fingerprint,
                       const char *id);

#endif
