#include "support/scratch.h"

#include <stdlib.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"

static struct arena paths;
static char *folder;

static void remove_folder(void)
{
    struct error error;
    /* This is how scripts/fuzz gets the inputs of the tests, as seeds. */
    if (!getenv("NPUSCOPE_KEEP_SCRATCH") && !file_remove_tree(folder, &error)) {
        abort();
    }
    arena_free(&paths);
}

const char *scratch_folder(void)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        folder = arena_format(&paths, "%s/npuscope-test-XXXXXX", parent ? parent : "/tmp");
        cr_assert_not_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    return folder;
}

const char *scratch_path(const char *name)
{
    return arena_format(&paths, "%s/%s", scratch_folder(), name);
}

const char *scratch_write(const char *name, struct text content)
{
    const char *path = scratch_path(name);
    struct error error;
    assert_ok(file_make_folders(arena_copy(&paths, path_folder(path)), &error), error);
    assert_ok(file_write(path, content, &error), error);
    return path;
}
