#include "npuscope/jobs/cgroup.h"

#include <stdio.h>

#include "npuscope/base/arena.h"
#include "npuscope/base/file.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"

enum {
    MAX_FILE_BYTES = 8 << 10
};

/* Empty if there is no such file. */
static struct text read_file(const char *folder, const char *name, struct arena *arena)
{
    char *content = arena_new(arena, MAX_FILE_BYTES + 1, 1);
    FILE *file = fopen(arena_format(arena, "%s/%s", folder, name), "re");
    size_t size = file ? fread(content, 1, MAX_FILE_BYTES, file) : 0;
    if (file) {
        fclose(file);
    }
    return text_trim((struct text){content, size});
}

/* v2 says "max" for no limit, and v1 -1 or a huge number. */
static bool parse_limit(struct text text, int64_t *limit)
{
    return number_parse_integer(text, limit) && *limit > 0;
}

static void limit_cores(struct allowance *allowance, struct text quota, struct text period)
{
    int64_t quota_us, period_us;
    if (parse_limit(quota, &quota_us) && parse_limit(period, &period_us)) {
        allowance->cores = number_min(allowance->cores, (quota_us - 1) / period_us + 1);
    }
}

static void read_group(struct allowance *allowance, const char *folder, struct arena *arena)
{
    static const char *const memory_files[] = {"memory.max", "memory.high",
                                               "memory.limit_in_bytes"};
    for (size_t i = 0; i < COUNT_OF(memory_files); i++) {
        int64_t bytes;
        if (parse_limit(read_file(folder, memory_files[i], arena), &bytes)) {
            allowance->memory_bytes = number_min(allowance->memory_bytes, bytes);
        }
    }
    struct text rest = read_file(folder, "cpu.max", arena);
    struct text quota;
    if (text_split(&rest, ' ', &quota)) {
        limit_cores(allowance, quota, rest);
    }
    limit_cores(allowance, read_file(folder, "cpu.cfs_quota_us", arena),
                read_file(folder, "cpu.cfs_period_us", arena));
}

/* A container may be told its group's path on the host, and have that group mounted as the top. */
static void read_up_to_top(struct allowance *allowance, const char *top, struct text group,
                           struct arena *arena)
{
    for (;; group = path_folder(arena_copy(arena, group))) {
        read_group(allowance, arena_format(arena, "%s%.*s", top, TEXT_ARGS(group)), arena);
        if (group.size <= 1) {
            return;
        }
    }
}

struct allowance cgroup_allowance(const char *root)
{
    struct allowance allowance = {INT64_MAX, INT64_MAX};
    struct arena arena = {0};
    const char *top = arena_format(&arena, "%s/sys/fs/cgroup", root);
    struct text lines = read_file(root, "proc/self/cgroup", &arena);
    /* ID:CONTROLLER,CONTROLLER:PATH, with no controller for v2. */
    for (struct text line, id, controllers, name; text_split(&lines, '\n', &line);) {
        if (!text_split(&line, ':', &id) || !text_split(&line, ':', &controllers)) {
            continue;
        }
        if (controllers.size == 0) {
            read_up_to_top(&allowance, top, line, &arena);
        }
        while (text_split(&controllers, ',', &name)) {
            if (text_is(name, "cpu") || text_is(name, "memory")) {
                read_up_to_top(&allowance, arena_format(&arena, "%s/%.*s", top, TEXT_ARGS(name)),
                               line, &arena);
            }
        }
    }
    arena_free(&arena);
    return allowance;
}
