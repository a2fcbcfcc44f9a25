/* snapshot_join.c - snapshots side by side: by call site, and which device is fullest and why. */
#include "family.h"
#include "npuscope/artifact/snapshot.h"
#include "npuscope/base/median.h"

struct table_view snapshot_compare(struct table_view sites, struct table_view baseline,
                                   struct arena *arena)
{
    struct site_change *rows = arena_new(arena, sites.count + baseline.count + 1, sizeof *rows);
    struct intern_pool names = {0};
    for (size_t i = 0; i < sites.count + baseline.count; i++) {
        bool is_own = i < sites.count;
        const struct table_view *side = is_own ? &sites : &baseline;
        const struct snapshot_site *site = table_row(side, is_own ? i : i - sites.count);
        struct text name = store_text(side->store, site->call_site);
        struct site_change *row = &rows[intern(&names, name)];
        row->call_site = name;
        *(is_own ? &row->live_bytes : &row->baseline_bytes) = site->live_bytes;
        row->change_bytes = row->live_bytes - row->baseline_bytes;
    }
    size_t first = rows[0].live_bytes == 0 && rows[0].baseline_bytes == 0; /* The null site's. */
    struct table_view view = {&site_change_table, rows + first, intern_count(&names) - first};
    intern_free(&names);
    return view;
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
        const struct snapshot_site *site = table_row(&sites, i);
        row->top_call_site = store_intern(run->store, store_text(sites.store, site->call_site));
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
