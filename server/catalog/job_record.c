#include "npuscope/catalog/job_record.h"

#include "statement.h"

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

bool job_record_claim(struct catalog *catalog, int64_t max_run_bytes, struct arena *arena,
                      struct job_record *job)
{
    static const char sql[] =
        "SELECT job.id, job.run, kind, first_item, item_count, weight, starts + 1"
        " FROM job WHERE NOT is_running AND run = ("
        "  SELECT run.id FROM (SELECT run AS id, sum(is_running) AS running FROM job GROUP BY run"
        "   HAVING NOT min(is_running)) waiting CROSS JOIN run USING (id)"
        "  WHERE size_bytes <= ? ORDER BY running, size_bytes, run.rowid LIMIT 1)"
        " ORDER BY weight DESC, id LIMIT 1";
    struct row row = {statement_start(catalog, sql, WITH(INTEGER(max_run_bytes))), arena};
    if (!statement_next(catalog, row.statement)) {
        return false;
    }
    job->id = row_integer(&row);
    job->run = row_text(&row);
    job->kind = (enum job_kind)number_max(row_choice(&row, job_kind_names, JOB_KIND_COUNT), 0);
    job->first_item = row_integer(&row);
    job->item_count = row_integer(&row);
    job->weight = row_integer(&row);
    job->starts = row_integer(&row);
    statement_run(catalog, "UPDATE job SET is_running = 1, starts = starts + 1 WHERE id = ?",
                  WITH(INTEGER(job->id)));
    statement_run(catalog, "UPDATE run SET state = 'running' WHERE id = ?", WITH(TEXT(job->run)));
    return true;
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
