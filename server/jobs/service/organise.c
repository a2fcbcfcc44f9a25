#include "npuscope/jobs/organise.h"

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

bool baselines_set(struct service *service, const char *name, const char *run, struct error *error)
{
    struct arena arena = {0};
    struct run_record record;
    pthread_mutex_lock(&service->lock); /* Retention is not removing the run meanwhile. */
    bool set = check_name(name, error) && runs_find(service, run, &arena, &record, error) &&
               (record.revision > 0 ||
                FAIL(error, "not_ready", "run %s has no results, so it cannot be a baseline", run));
    if (set) {
        catalog_begin(service->writer);
        baseline_record_put(service->writer, name, run);
        set = catalog_commit(service->writer, error);
    }
    pthread_mutex_unlock(&service->lock);
    arena_free(&arena);
    return set;
}

bool baselines_remove(struct service *service, const char *name, struct error *error)
{
    catalog_begin(service->writer);
    bool found = baseline_record_remove(service->writer, name);
    return catalog_commit(service->writer, error) && (found || fail_unknown_baseline(name, error));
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

bool notes_edit(struct service *service, struct note_record *note, struct arena *arena,
                struct error *error)
{
    const char *run = note->run;
    catalog_begin(service->writer);
    note_record_edit(service->writer, note);
    bool found = note_record_find(service->writer, run, note->id, arena, note);
    return catalog_commit(service->writer, error) && (found || fail_unknown_note(run, error));
}

bool notes_remove(struct service *service, const char *run, int64_t id, struct error *error)
{
    catalog_begin(service->writer);
    bool found = note_record_remove(service->writer, run, id);
    return catalog_commit(service->writer, error) && (found || fail_unknown_note(run, error));
}
