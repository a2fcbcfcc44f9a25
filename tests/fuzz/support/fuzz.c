#include "fuzz.h"

#include <stdio.h>
#include <unistd.h>

#include "npuscope/base/file.h"
#include "npuscope/base/json_scan.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"

enum {
    MAX_DETAIL_BYTES = 400
};

static char folder[64];

void fuzz_fail(const char *file, int line, const char *property, struct text detail)
{
    detail.size = (size_t)number_min((int64_t)detail.size, MAX_DETAIL_BYTES);
    fprintf(stderr, "%s:%d: broken property: %s\n%.*s\n", file, line, property, TEXT_ARGS(detail));
    abort();
}

void fuzz_check_json(struct buffer *out)
{
    struct json_token token;
    json_pad(out);
    const char *at = json_skip_space(out->data);
    /* A value that came from the input keeps its depth inside the reply's own containers. */
    bool is_json = json_scan_value(&at, 2 * JSON_MAX_DEPTH, &token) &&
                   json_skip_space(at) == out->data + out->size;
    size_t shown_from = (size_t)number_max(at - out->data - MAX_DETAIL_BYTES / 2, 0);
    FUZZ_CHECK(is_json, text_skip(buffer_text(out), shown_from));
    out->size = 0;
}

static void remove_folder(void)
{
    struct error error;
    FUZZ_CHECK_OK(file_remove_tree(folder, &error), error);
}

const char *fuzz_empty_folder(void)
{
    struct error error;
    if (!*folder) {
        const char *parent = getenv("NPUSCOPE_FUZZ_FOLDER");
        snprintf(folder, sizeof folder, "%s/fuzz-%d", parent ? parent : "/dev/shm", getpid());
        atexit(remove_folder);
    }
    remove_folder();
    FUZZ_CHECK_OK(file_make_folders(folder, &error), error);
    return folder;
}

const char *fuzz_write_file(struct text content)
{
    static char path[sizeof folder + sizeof "/file"];
    struct error error;
    snprintf(path, sizeof path, "%s/file", fuzz_empty_folder());
    FUZZ_CHECK_OK(file_write(path, content, &error), error);
    return path;
}
