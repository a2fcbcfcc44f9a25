#include "npuscope/catalog/run_record.h"

#include "npuscope/base/clock.h"
#include "npuscope/catalog/job_record.h"
#include "statement.h"

const char *const run_state_names[RUN_STATE_COUNT] = {
    [RUN_RECEIVING] = "receiving", [RUN_QUEUED] = "queued", [RUN_RUNNING] = "running",
    [RUN_READY] = "ready",         [RUN_FAILED] = "failed", [RUN_CANCELLED] = "cancelled",
};

#define SELECT_RUNS                                                                                \
    "SELECT id, name, labels, settings, body_name, created_ns, state, error_code, error_detail,"   \
    " is_kept, (SELECT json_group_array(name) FROM baseline WHERE baseline.run = run.id),"         \
    " (SELECT count(*) FROM note WHERE note.run = run.id),"                                        \
    " revision, build, published_build,"                                                           \
    " size_bytes, capture_count, failed_capture_count, rank_count, warnings,"                      \
    " (SELECT kind FROM job WHERE job.run = run.id), total_weight,"                                \
    " (SELECT coalesce(sum(weight), 0) FROM job WHERE job.run = run.id) FROM run "

static struct run_record read_record(struct row row)
{
    struct run_record record = {0};
    record.id = row_text(&row);
    record.draft.name = row_text(&row);
    record.draft.labels = row_text(&row);
    record.draft.settings = row_text(&row);
    record.body_name = row_text(&row);
    record.created_ns = row_integer(&row);
    int64_t state = row_choice(&row, run_state_names, RUN_STATE_COUNT);
    record.state = state == NO_VALUE ? RUN_FAILED : (uint8_t)state;
    record.error_code = row_text(&row);
    record.error_detail = row_text(&row);
    record.is_kept = row_integer(&row);
    record.baselines = row_text(&row);
    record.note_count = row_integer(&row);
    record.revision = row_integer(&row);
    record.build = row_integer(&row);
    record.published_build = row_integer(&row);
    record.summary.size_bytes = row_integer(&row);
    record.summary.capture_count = row_integer(&row);
    record.summary.failed_capture_count = row_integer(&row);
    record.summary.rank_count = row_integer(&row);
    record.summary.warnings = row_text(&row);
    record.job_kind = row_choice(&row, job_kind_names, JOB_KIND_COUNT);
    record.total_weight = row_integer(&row);
    record.remaining_weight = row_integer(&row);
    return record;
}

bool run_record_find(struct catalog *catalog, const char *id, struct arena *arena,
                     struct run_record *record)
{
    struct row row = {statement_start(catalog, SELECT_RUNS "WHERE id = ?", WITH(TEXT(id))), arena};
    bool found = statement_next(catalog, row.statement);
    *record = found ? read_record(row) : (struct run_record){0};
    return found;
}

void run_record_list_all(struct catalog *catalog, struct arena *arena, run_record_list *records)
{
    struct row row = {statement_start(catalog, SELECT_RUNS "ORDER BY rowid DESC", NULL), arena};
    while (statement_next(catalog, row.statement)) {
        array_add(records, read_record(row));
    }
}

static struct label_use read_label_use(struct row row)
{
    struct label_use use = {row_text(&row)};
    use.run_count = row_integer(&row);
    return use;
}

void run_record_list_labels(struct catalog *catalog, struct arena *arena, label_use_list *uses)
{
    struct row row = {statement_start(catalog,
                                      "SELECT key || '=' || value, count(*)"
                                      " FROM run, json_each(run.labels) GROUP BY 1 ORDER BY 1",
                                      NULL),
                      arena};
    while (statement_next(catalog, row.statement)) {
        array_add(uses, read_label_use(row));
    }
}

void run_record_add(struct catalog *catalog, const char *id, const struct run_draft *draft,
                    const char *body_name, int64_t size_bytes)
{
    statement_run(
        catalog,
        "INSERT INTO run (id, name, body_name, created_ns, size_bytes) VALUES (?, coalesce(?,"
        " 'Upload of ' || strftime('%Y-%m-%d %H:%M UTC', 'now')), ?, ?, ?)",
        WITH(TEXT(id), TEXT(draft->name), TEXT(body_name), INTEGER(clock_epoch_ns()),
             INTEGER(size_bytes)));
    run_record_edit(catalog, id, draft);
}

void run_record_edit(struct catalog *catalog, const char *id, const struct run_draft *change)
{
    statement_run(catalog,
                  "UPDATE run SET name = coalesce(?, name), is_kept = coalesce(?, is_kept),"
                  " labels = json_patch(labels, coalesce(?, '{}')),"
                  " settings = json_patch(settings, coalesce(?, '{}')) WHERE id = ?",
                  WITH(TEXT(change->name), INTEGER(change->keeps ? *change->keeps : NO_VALUE),
                       TEXT(change->labels), TEXT(change->settings), TEXT(id)));
}

void run_record_remove(struct catalog *catalog, const char *id)
{
    statement_run(catalog, "DELETE FROM run WHERE id = ?", WITH(TEXT(id)));
}

static void drop_jobs(struct catalog *catalog, const char *id)
{
    statement_run(catalog, "DELETE FROM job WHERE run = ?", WITH(TEXT(id)));
}

void run_record_start_build(struct catalog *catalog, const char *id)
{
    drop_jobs(catalog, id);
    statement_run(catalog,
                  "UPDATE run SET state = 'queued', build = build + 1, error_code = NULL,"
                  " error_detail = NULL WHERE id = ?",
                  WITH(TEXT(id)));
    job_record_add(catalog, &(struct job_record){.run = id, .kind = JOB_UNPACKING});
}

void run_record_publish(struct catalog *catalog, const char *id, const struct run_summary *summary)
{
    drop_jobs(catalog, id);
    statement_run(catalog,
                  "UPDATE run SET state = 'ready', published_build = build,"
                  " revision = revision + 1, size_bytes = ?, capture_count = ?,"
                  " failed_capture_count = ?, rank_count = ?, warnings = coalesce(?, '[]')"
                  " WHERE id = ?",
                  WITH(INTEGER(summary->size_bytes), INTEGER(summary->capture_count),
                       INTEGER(summary->failed_capture_count), INTEGER(summary->rank_count),
                       TEXT(summary->warnings), TEXT(id)));
}

void run_record_end_build(struct catalog *catalog, const char *id, enum run_state state,
                          const struct error *reason)
{
    drop_jobs(catalog, id);
    statement_run(
        catalog,
        "UPDATE run SET state = iif(published_build, 'ready', ?),"
        " error_code = ?, error_detail = ? WHERE id = ?",
        WITH(TEXT(run_state_names[state]), TEXT(reason->code), TEXT(reason->message), TEXT(id)));
}

void run_record_unpublish(struct catalog *catalog, const char *id)
{
    statement_run(catalog, "UPDATE run SET published_build = 0 WHERE id = ?", WITH(TEXT(id)));
}

void run_record_clear_size(struct catalog *catalog, const char *id)
{
    statement_run(catalog, "UPDATE run SET size_bytes = 0 WHERE id = ?", WITH(TEXT(id)));
}

void run_record_backdate(struct catalog *catalog, const char *id, int64_t created_ns,
                         int64_t last_build)
{
    statement_run(catalog, "UPDATE run SET created_ns = ?, build = ? WHERE id = ?",
                  WITH(INTEGER(created_ns), INTEGER(last_build), TEXT(id)));
}

const char *import_record_find(struct catalog *catalog, const char *path, int64_t fingerprint,
                               struct arena *arena)
{
    struct row row = {statement_start(catalog,
                                      "SELECT run FROM import WHERE path = ? AND fingerprint = ?",
                                      WITH(TEXT(path), INTEGER(fingerprint))),
                      arena};
    return statement_next(catalog, row.statement) ? row_text(&row) : NULL;
}

void import_record_put(struct catalog *catalog, const char *path, int64_t fingerprint,
                       const char *id)
{
    statement_run(catalog, "REPLACE INTO import (path, fingerprint, run) VALUES (?, ?, ?)",
                  WITH(TEXT(path), INTEGER(fingerprint), TEXT(id)));
}
