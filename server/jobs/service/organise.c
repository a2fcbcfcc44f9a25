#include "npuscope/jobs/organise.h"

#include <unistd.h>

#include "npuscope/health/health.h"
#include "npuscope/jobs/uploads.h"
#include "service_private.h"

enum {
    MAX_NAME_BYTES = 100,
    MAX_NOTES = 10000
};

static bool fail_unknown_baseline(const char *name, struct error *error)
{
    return FAIL(error, "not_found",
                "there is no baseline \"%.100s\"; GET /api/v1/baselines lists them", name);
}

bool baselines_find(struct service *service, const char *name, struct arena *arena,
                    struct baseline_record *record, struct error *error)
{
    catalog_begin(service->reader);
    bool found = baseline_record_find(service->reader, name, arena, record);
    return catalog_commit(service->reader, error) && (found || fail_unknown_baseline(name, error));
}

bool baselines_resolve(struct service *service, const char *name, struct arena *arena,
                       const char **id, struct error *error)
{
    struct baseline_record record;
    *id = name;
    if (folder_is_run_id(name)) {
        return true;
    }
    if (!baselines_find(service, name, arena, &record, error)) {
        return error_is(error, "not_found");
    }
    *id = record.run;
    return true;
}

bool baselines_list(struct service *service, struct arena *arena, baseline_record_list *records,
                    struct error *error)
{
    catalog_begin(service->reader);
    baseline_record_list_all(service->reader, arena, records);
    return catalog_commit(service->reader, error);
}

/* It has to serve as a segment of a path, wherever an id does. */
static bool check_name(const char *name, struct error *error)
{
    bool is_fit = *name != '.' && strlen(name) <= MAX_NAME_BYTES && text_is_utf8(text_of(name)) &&
                  !folder_is_run_id(name);
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        is_fit = is_fit && *c > ' ' && !strchr("/\\,\x7F", *c);
    }
    return is_fit || FAIL(error, "bad_parameter",
                          "a baseline's name has at most %d bytes and no space, slash or comma; it "
                          "cannot start with a dot, or look like a run's id",
                          MAX_NAME_BYTES);
}

static bool fail_incomplete(const char *id, struct error *error)
{
    return FAIL(error, "run_incomplete",
                "run %s is no fit baseline: %s; to use it all the same, set `allow_incomplete` "
                "(push: --allow-incomplete)",
                id, error->message);
}

/* Opening a revision can take long, so this is not for under the lock. */
static bool check_results(struct service *service, const char *id, struct error *error)
{
    struct revision *revision;
    if (!revision_acquire(service, id, &revision, error)) {
        return false;
    }
    bool is_whole = health_check_whole(revision_run(revision), error) || fail_incomplete(id, error);
    revision_release(revision);
    return is_whole;
}

/* Whether its upload has a file, or part of one, that no completion has taken. */
static bool is_receiving(struct service *service, const char *id, struct arena *arena)
{
    struct upload_record upload;
    upload_file_list files = {0};
    struct error closed;
    bool receives = piece_is_arriving(service, id, NULL);
    if (uploads_find(service, id, arena, &upload, &files, &closed)) {
        const char *folder = folder_of_run(service, id, arena);
        for (size_t i = 0; !receives && i < files.count; i++) {
            const struct upload_file *file = &files.items[i];
            receives = !file->is_whole ||
                       access(arena_format(arena, "%s/" RUN_INCOMING "/%s", folder, file->path),
                              F_OK) == 0;
        }
    }
    array_free(&files);
    return receives;
}

/* That the revision which was checked is the last word on the run. */
static bool check_settled(struct service *service, const struct run_record *checked,
                          struct arena *arena, const struct run_record *run, struct error *error)
{
    if (is_receiving(service, run->id, arena)) {
        error_set(error, "run_incomplete", "it is still receiving files");
    } else if (run->job_kind != NO_VALUE || run->revision != checked->revision) {
        error_set(error, "run_incomplete", "it is being analysed again");
    } else if (run->error_code) {
        error_set(error, "run_incomplete", "its last analysis did not finish (%s)",
                  run->error_code);
    } else {
        return true;
    }
    return fail_incomplete(run->id, error);
}

static bool put_expected(struct service *service, const struct baseline_change *change,
                         struct arena *arena, struct error *error)
{
    struct baseline_record old;
    catalog_begin(service->writer);
    bool exists = baseline_record_find(service->writer, change->name, arena, &old);
    bool holds = precondition_holds(change->precondition, exists ? &old : NULL, error);
    if (holds) {
        baseline_record_put(service->writer, change->name, change->run);
    }
    return catalog_commit(service->writer, error) && holds;
}

bool baselines_set(struct service *service, const struct baseline_change *change,
                   struct error *error)
{
    const char *id = change->run;
    struct arena arena = {0};
    struct run_record checked;
    struct run_record run;
    bool set =
        check_name(change->name, error) && runs_find(service, id, &arena, &checked, error) &&
        (checked.revision > 0 ||
         FAIL(error, "not_ready", "run %s has no results, so it cannot be a baseline", id)) &&
        (change->allows_incomplete || check_results(service, id, error));
    pthread_mutex_lock(&service->lock); /* Retention is not removing the run meanwhile. */
    set = set && runs_find(service, id, &arena, &run, error) &&
          (change->allows_incomplete || check_settled(service, &checked, &arena, &run, error)) &&
          put_expected(service, change, &arena, error);
    pthread_mutex_unlock(&service->lock);
    arena_free(&arena);
    return set;
}

bool baselines_remove(struct service *service, const char *name, struct precondition precondition,
                      struct error *error)
{
    struct arena arena = {0};
    struct baseline_record old;
    catalog_begin(service->writer);
    bool removes = (baseline_record_find(service->writer, name, &arena, &old) ||
                    fail_unknown_baseline(name, error)) &&
                   precondition_holds(precondition, &old, error);
    if (removes) {
        baseline_record_remove(service->writer, name);
    }
    arena_free(&arena);
    return catalog_commit(service->writer, error) && removes;
}

static bool fail_unknown_note(const char *run, struct error *error)
{
    return FAIL(error, "not_found",
                "there is no such note; GET /api/v1/runs/%.80s/notes lists them", run);
}

bool notes_list(struct service *service, const char *run, struct arena *arena,
                note_record_list *records, struct error *error)
{
    struct run_record record;
    catalog_begin(service->reader);
    note_record_list_all(service->reader, run, arena, records);
    return catalog_commit(service->reader, error) && runs_find(service, run, arena, &record, error);
}

bool notes_add(struct service *service, struct note_record *note, struct arena *arena,
               struct error *error)
{
    struct run_record run;
    pthread_mutex_lock(&service->lock);
    bool added = runs_find(service, note->run, arena, &run, error) &&
                 (run.note_count < MAX_NOTES ||
                  FAIL(error, "too_large", "a run can have %d notes; delete some", MAX_NOTES));
    if (added) {
        catalog_begin(service->writer);
        note_record_find(service->writer, run.id, note_record_add(service->writer, note), arena,
                         note);
        added = catalog_commit(service->writer, error);
    }
    pthread_mutex_unlock(&service->lock);
    return added;
}

/* Inside a transaction of the writer. */
static bool is_expected_note(struct service *service, const char *run, int64_t id,
                             struct precondition precondition, struct error *error)
{
    struct arena arena = {0};
    struct note_record old;
    bool holds = (note_record_find(service->writer, run, id, &arena, &old) ||
                  fail_unknown_note(run, error)) &&
                 precondition_holds(precondition, &old, error);
    arena_free(&arena);
    return holds;
}

bool notes_edit(struct service *service, struct note_record *note, struct precondition precondition,
                struct arena *arena, struct error *error)
{
    catalog_begin(service->writer);
    bool edits = is_expected_note(service, note->run, note->id, precondition, error);
    if (edits) {
        note_record_edit(service->writer, note);
        note_record_find(service->writer, note->run, note->id, arena, note);
    }
    return catalog_commit(service->writer, error) && edits;
}

bool notes_remove(struct service *service, const char *run, int64_t id,
                  struct precondition precondition, struct error *error)
{
    catalog_begin(service->writer);
    bool removes = is_expected_note(service, run, id, precondition, error);
    if (removes) {
        note_record_remove(service->writer, run, id);
    }
    return catalog_commit(service->writer, error) && removes;
}
