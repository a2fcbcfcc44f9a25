#include "npuscope/catalog/job_record.h"

#include "statement.h"

enum {
    SUSPECT_STARTS = 4
};

const char *const job_kind_names[JOB_KIND_COUNT] = {
    [JOB_UNPACKING] = "unpacking",
    [JOB_READING] = "reading",
    [JOB_CONCLUDING] = "concluding",
};

void job_record_add(struct catalog *catalog, const struct job_record *job)
{
    statement_run(catalog,
                  "INSERT INTO job (run, kind, first_item, item_count, weight)"
                  " VALUES (?, ?, ?, ?, ?)",
                  WITH(TEXT(job->run), TEXT(job_kind_names[job->kind]), INTEGER(job->first_item),
                       INTEGER(job->item_count), INTEGER(job->weight)));
}

void job_record_fix_total(struct catalog *catalog, const char *run)
{
    statement_run(catalog,
                  "UPDATE run SET total_weight ="
                  " (SELECT coalesce(sum(weight), 0) FROM job WHERE job.run = ?1) WHERE id = ?1",
                  WITH(TEXT(run)));
}

/* A job that takes the server down costs every running job a start. So those that have lost several
 * run one at a time, and only the guilty one uses up the rest. Gives the most starts that a job may
 * have had to be claimed now. */
static int64_t max_earlier_starts(struct catalog *catalog, const struct job_choice *choice)
{
    static const char sql[] = "SELECT 1 FROM job WHERE is_running AND starts > ?";
    bool must_wait =
        choice->max_count == 1 &&
        statement_next(catalog, statement_start(catalog, sql, WITH(INTEGER(SUSPECT_STARTS))));
    return must_wait ? SUSPECT_STARTS - 1 : INT64_MAX;
}

static const char *choose_run(struct catalog *catalog, const struct job_choice *choice,
                              int64_t max_starts, struct arena *arena, enum job_kind *kind)
{
    static const char sql[] =
        "SELECT id, (SELECT kind FROM job WHERE job.run = run.id) FROM"
        " (SELECT run AS id, sum(is_running) AS running FROM job GROUP BY run"
        "  HAVING max(NOT is_running AND starts <= ?)) CROSS JOIN run USING (id)"
        " WHERE size_bytes <= ? AND NOT instr(?, id) AND NOT (? AND running)"
        " ORDER BY running, size_bytes, run.rowid";
    sqlite3_stmt *statement =
        statement_start(catalog, sql,
                        WITH(INTEGER(max_starts), INTEGER(choice->max_run_bytes),
                             TEXT(choice->barred_runs), INTEGER(choice->needs_idle_run)));
    while (statement_next(catalog, statement)) {
        struct row row = {statement, arena};
        const char *run = row_text(&row);
        *kind = (enum job_kind)number_max(row_choice(&row, job_kind_names, JOB_KIND_COUNT), 0);
        if (choice->kinds & 1U << *kind) {
            return run;
        }
    }
    return NULL;
}

bool job_record_claim(struct catalog *catalog, const struct job_choice *choice, struct arena *arena,
                      job_record_list *jobs)
{
    struct job_record job = {0};
    int64_t max_starts = max_earlier_starts(catalog, choice);
    job.run = choose_run(catalog, choice, max_starts, arena, &job.kind);
    if (!job.run) {
        return false;
    }
    sqlite3_stmt *statement =
        statement_start(catalog,
                        "SELECT id, first_item, item_count, weight, starts + 1 FROM job"
                        " WHERE run = ? AND is_running = 0 AND starts <= ?"
                        " ORDER BY weight DESC, id LIMIT ?",
                        WITH(TEXT(job.run), INTEGER(max_starts), INTEGER(choice->max_count)));
    while (statement_next(catalog, statement)) {
        struct row row = {statement, arena};
        job.id = row_integer(&row);
        job.first_item = row_integer(&row);
        job.item_count = row_integer(&row);
        job.weight = row_integer(&row);
        job.starts = row_integer(&row);
        array_add(jobs, job);
    }
    for (size_t i = 0; i < jobs->count; i++) {
        statement_run(catalog, "UPDATE job SET is_running = 1, starts = starts + 1 WHERE id = ?",
                      WITH(INTEGER(jobs->items[i].id)));
    }
    statement_run(catalog, "UPDATE run SET state = 'running' WHERE id = ?", WITH(TEXT(job.run)));
    return jobs->count > 0;
}

void job_record_release(struct catalog *catalog, int64_t id, bool is_forgiven)
{
    statement_run(catalog, "UPDATE job SET is_running = 0, starts = starts - ? WHERE id = ?",
                  WITH(INTEGER(is_forgiven), INTEGER(id)));
}

void job_record_release_all(struct catalog *catalog)
{
    statement_run(catalog, "UPDATE job SET is_running = 0 WHERE is_running", NULL);
    statement_run(catalog, "UPDATE run SET state = 'queued' WHERE state = 'running'", NULL);
}

bool job_record_remove(struct catalog *catalog, const struct job_record *job)
{
    statement_run(catalog, "DELETE FROM job WHERE id = ?", WITH(INTEGER(job->id)));
    return statement_next(
        catalog, statement_start(catalog, "SELECT 1 FROM job WHERE run = ?", WITH(TEXT(job->run))));
}
