/* Whether a run's results cover the job that was profiled. O(captures + warnings). */
#include "npuscope/findings/findings.h"
#include "npuscope/health/health.h"
#include "npuscope/model/warning.h"

enum {
    MAX_NAMED_CAPTURES = 4
};

static const char *name_of(const struct run *run, size_t index)
{
    const char *path = store_string(run->store, run->captures.items[index].path);
    return *path ? path : "its capture";
}

static bool check_readable(const struct run *run, struct error *error)
{
    struct buffer names = {0};
    size_t failed = 0;
    for (size_t i = 0; i < run->captures.count; i++) {
        if (!run_capture(run, i) && failed++ < MAX_NAMED_CAPTURES) {
            buffer_format(&names, "%s%.200s", failed > 1 ? ", " : "", name_of(run, i));
        }
    }
    if (failed > MAX_NAMED_CAPTURES) {
        buffer_format(&names, " and %zu more", failed - MAX_NAMED_CAPTURES);
    }
    bool is_readable =
        failed == 0 || FAIL(error, "unreadable", "%s could not be read", buffer_string(&names));
    buffer_free(&names);
    return is_readable;
}

static bool check_uncut(const struct run *run, struct error *error)
{
    if (warning_says_damaged(run->store)) {
        return FAIL(error, "damaged", "an archive of it is cut or damaged");
    }
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture && warning_says_damaged(capture->store)) {
            return FAIL(error, "damaged", "%.400s is cut or damaged", name_of(run, i));
        }
    }
    return true;
}

static bool check_ended(const struct run *run, struct error *error)
{
    size_t count;
    const struct finding_row *findings =
        store_rows(run->store, &finding_tables[LANGUAGE_ENGLISH], &count);
    for (size_t i = 0; i < count; i++) {
        struct text code = store_text(run->store, findings[i].code);
        if (findings[i].severity == SEVERITY_CRITICAL &&
            (text_is(code, "hung_job") || text_is(code, "collective_mismatch"))) {
            return FAIL(error, "hang", "%s", store_string(run->store, findings[i].title));
        }
    }
    return true;
}

/* An artifact comes with a profile, and is no part of it. */
static bool check_warnings(const struct store *store, const char *what, struct error *error)
{
    size_t count;
    const struct warning *warnings = store_rows(store, &warning_table, &count);
    for (size_t i = 0; i < count; i++) {
        enum warning_code code = warning_code_of(store, &warnings[i]);
        if (warning_kinds[code].effect == EFFECT_LOST && code != WARNING_FAILED_ARTIFACT) {
            return FAIL(error, "lost_data", "%.400s has lost data, as its warning %s explains",
                        what, warning_kinds[code].code);
        }
    }
    return true;
}

/* A cut file can look like a hang, and a hang leaves unfinished work: hence the order. */
bool health_check_whole(const struct run *run, struct error *error)
{
    bool is_whole = check_uncut(run, error) && check_readable(run, error) &&
                    check_ended(run, error) && check_warnings(run->store, "its upload", error);
    for (size_t i = 0; is_whole && i < run->captures.count; i++) {
        is_whole = check_warnings(run_capture(run, i)->store, name_of(run, i), error);
    }
    return is_whole;
}
