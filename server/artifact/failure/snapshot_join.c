/* snapshot_join.c - snapshots side by side: by call site, and which device is fullest and why. */
#include "family.h"
#include "npuscope/artifact/snapshot.h"
#include "npuscope/base/map.h"
#include "npuscope/base/median.h"

static const struct snapshot_site *site_at(const struct table_view *view, size_t index)
{
    return table_row(view, index);
}

static struct text site_name(const struct table_view *view, size_t index)
{
    return store_text(view->store, site_at(view, index)->call_site);
}

/* The surest first. An edit shifts lines, so one of the same function that holds exactly as much
 * is taken for the same. */
enum likeness {
    SAME_LINE_AND_BYTES,
    SAME_FUNCTION_AND_BYTES,
    SAME_LINE,
    LIKENESS_COUNT
};

static uint64_t key_of(const struct table_view *view, size_t index, enum likeness likeness)
{
    const struct snapshot_site *site = table_row(view, index);
    struct text name = site_name(view, index);
    const char *bracket =
        likeness == SAME_FUNCTION_AND_BYTES ? memrchr(name.data, '(', name.size) : NULL;
    uint64_t facts[] = {text_hash(name), 0, (uint64_t)site->live_bytes,
                        (uint64_t)site->block_count};
    if (bracket) {
        facts[0] = text_hash((struct text){name.data, (size_t)(bracket - name.data)});
        facts[1] = text_hash(text_of(bracket + 1 + strspn(bracket + 1, "0123456789")));
    }
    return likeness == SAME_LINE ? facts[0]
                                 : text_hash((struct text){(const char *)facts, sizeof facts});
}

struct table_view snapshot_compare(struct table_view sites, struct table_view baseline,
                                   struct arena *arena)
{
    struct site_change *rows = arena_new(arena, sites.count + baseline.count + 1, sizeof *rows);
    bool *is_paired = arena_new(arena, sites.count + baseline.count + 1, sizeof *is_paired);
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        struct map unpaired = {0};
        for (uint32_t i = 0; i < sites.count; i++) {
            if (!is_paired[i]) {
                map_put(&unpaired, key_of(&sites, i, likeness), i);
            }
        }
        for (size_t i = 0; i < baseline.count; i++) {
            uint32_t own = is_paired[sites.count + i]
                               ? NO_INDEX
                               : map_get(&unpaired, key_of(&baseline, i, likeness));
            if (own != NO_INDEX && !is_paired[own]) {
                is_paired[own] = is_paired[sites.count + i] = true;
                rows[own].baseline_bytes = site_at(&baseline, i)->live_bytes;
            }
        }
        map_free(&unpaired);
    }
    size_t count = 0;
    for (size_t i = 0; i < sites.count; i++) {
        rows[count].call_site = site_name(&sites, i);
        rows[count++].live_bytes = site_at(&sites, i)->live_bytes;
    }
    for (size_t i = 0; i < baseline.count; i++) {
        if (!is_paired[sites.count + i]) {
            rows[count].call_site = site_name(&baseline, i);
            rows[count++].baseline_bytes = site_at(&baseline, i)->live_bytes;
        }
    }
    for (size_t i = 0; i < count; i++) {
        rows[i].change_bytes = rows[i].live_bytes - rows[i].baseline_bytes;
    }
    return (struct table_view){&site_change_table, rows, count};
}

static struct table_view sites_of(const struct run *run, const struct run_snapshot *row)
{
    return snapshot_rows_at(run_capture(run, row->capture)->store, &snapshot_site_table,
                            (struct snapshot_place){row->figures.device, MOMENT_PEAK});
}

static void name_top_site(struct run *run, struct run_snapshot *row)
{
    struct table_view sites = sites_of(run, row);
    for (size_t i = 0; i < sites.count && !row->top_call_site; i++) {
        row->top_call_site = store_intern(run->store, site_name(&sites, i));
    }
}

static void explain_excess(struct run *run, struct run_snapshot *row,
                           const struct run_snapshot *usual)
{
    struct arena arena = {0};
    struct table_view changes = snapshot_compare(sites_of(run, row), sites_of(run, usual), &arena);
    for (size_t i = 0; i < changes.count; i++) {
        const struct site_change *change = table_row(&changes, i);
        if (change->change_bytes > row->excess_bytes) {
            row->excess_bytes = change->change_bytes;
            row->excess_call_site = store_intern(run->store, change->call_site);
        }
    }
    arena_free(&arena);
}

static int order_fullest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct run_snapshot *)b)->figures.peak_live_bytes,
                   ((const struct run_snapshot *)a)->figures.peak_live_bytes);
}

void snapshots_join(struct run *run)
{
    ARRAY(struct run_snapshot) rows = {0};
    for (size_t place = 0; place < run->artifact_count; place++) {
        struct artifact artifact;
        struct error ignored;
        size_t count = 0;
        const struct snapshot_device *devices =
            artifact_open(run, place, &artifact, &ignored)
                ? store_rows(artifact.capture->store, &snapshot_device_table, &count)
                : NULL;
        for (size_t i = 0; i < count; i++) {
            array_add(&rows, (struct run_snapshot){devices[i], NO_VALUE, (uint32_t)artifact.index,
                                                   run->captures.items[artifact.index].path});
        }
    }
    sort_items(rows.items, rows.count, sizeof *rows.items, order_fullest_first, NULL);
    for (size_t i = 0; i < rows.count; i++) {
        const struct run_snapshot *usual = &rows.items[rows.count - 1 - median_place(rows.count)];
        name_top_site(run, &rows.items[i]);
        if (rows.items[i].figures.peak_live_bytes > usual->figures.peak_live_bytes) {
            explain_excess(run, &rows.items[i], usual);
        }
    }
    store_take_array(run->store, &run_snapshot_table, &rows);
}
