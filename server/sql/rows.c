#include "rows.h"

#include "npuscope/analysis/clock.h"
#include "npuscope/base/sort.h"
#include "npuscope/model/search.h"

void members_open(const struct run *run, struct members *members)
{
    *members = (struct members){.run = run, .start_ns = INT64_MAX};
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct run_capture *row = &run->captures.items[i];
        struct member member = {run_capture(run, i), store_text(run->store, row->id),
                                store_text(run->store, row->path), row->rank,
                                clock_offset_ns(run, i)};
        if (!member.capture) {
            continue;
        }
        array_add(&members->list, member);
        intern(&members->ids, member.id);
        const struct capture *capture = member.capture;
        int64_t first_ns = capture->summary.first_ns;
        if (first_ns == NO_VALUE && capture->kernels.count > 0) { /* It has only tables. */
            first_ns = capture->kernels.items[0].start_ns;
        }
        if (first_ns != NO_VALUE) {
            members->start_ns = number_min(members->start_ns, first_ns - member.clock_offset_ns);
        }
    }
    members->start_ns = members->start_ns == INT64_MAX ? 0 : members->start_ns;
    for (size_t i = 0; i < members->list.count; i++) {
        struct member *member = &members->list.items[i];
        member->origin_ns = members->start_ns + member->clock_offset_ns;
    }
}

void members_free(struct members *members)
{
    array_free(&members->list);
    intern_free(&members->ids);
}

static bool wants(const struct wish *wish, enum narrowing narrowing)
{
    return wish->values[narrowing] != NO_VALUE;
}

static void add_stretch(struct rows *rows, struct stretch stretch)
{
    if (stretch.first < stretch.end) {
        array_add(&rows->stretches, stretch);
    }
}

/* All of `count` rows, or the one that is asked for. */
static void add_table(struct rows *rows, const struct member *member, size_t count,
                      const struct wish *wish)
{
    int64_t row = wish->values[BY_ROW];
    if (row == NO_VALUE) {
        add_stretch(rows, (struct stretch){member, NULL, 0, (uint32_t)count});
    } else if (row >= 0 && (size_t)row < count) {
        add_stretch(rows, (struct stretch){member, NULL, (uint32_t)row, (uint32_t)row + 1});
    }
}

static void add_names(struct rows *rows, const struct member *member, const char *name)
{
    const struct capture *capture = member->capture;
    rows->effort += capture->name_runs.count;
    for (size_t i = 0; i < capture->name_runs.count; i++) {
        const struct name_run *run = &capture->name_runs.items[i];
        if (!name || text_is(capture_text(capture, run->name), name)) {
            add_stretch(rows, (struct stretch){member, capture->slices_by_name.items, run->first,
                                               run->first + run->count, run->name});
        }
    }
}

static int64_t aligned_bound(const struct rows *rows, int64_t from_start_ns)
{
    int64_t ns = number_add(from_start_ns, rows->members->start_ns);
    return number_max(-MAX_TIME_NS, number_min(ns, MAX_TIME_NS));
}

static void add_search(struct rows *rows, const struct member *member, const struct wish *wish)
{
    struct slice_filter filter = search_everything();
    filter.name_part = wish->name;
    if (wants(wish, BY_TRACK)) {
        rows->track = (uint32_t)wish->values[BY_TRACK];
        filter.tracks = &rows->track;
        filter.track_count = 1;
    }
    if (wants(wish, FROM_START)) {
        filter.start_ns = aligned_bound(rows, wish->values[FROM_START]);
    }
    if (wants(wish, TO_START)) {
        filter.end_ns =
            number_max(aligned_bound(rows, wish->values[TO_START]) + 1, filter.start_ns);
    }
    rows->effort += filter.track_count ? 1 : member->capture->name_runs.count;
    rows->search = rows->search ? rows->search : search_new(false);
    search_add(rows->search, member->capture, (uint32_t)(member - rows->members->list.items),
               member->clock_offset_ns, &filter);
}

static void add_slices(struct rows *rows, const struct member *member, const struct wish *wish)
{
    bool is_timed = wants(wish, BY_TRACK) || wants(wish, FROM_START) || wants(wish, TO_START);
    if (wish->order == START_ORDER ||
        (wish->order == ANY_ORDER && is_timed && !wants(wish, BY_ROW))) {
        add_search(rows, member, wish);
    } else if (wish->order == NAME_ORDER || (wish->name && !wants(wish, BY_ROW))) {
        add_names(rows, member, wish->name);
    } else {
        add_table(rows, member, member->capture->slices.count, wish);
    }
}

static void add_counters(struct rows *rows, const struct member *member, const struct wish *wish)
{
    const struct capture *capture = member->capture;
    rows->effort += capture->tracks.count;
    for (uint32_t i = 0; i < capture->tracks.count; i++) {
        const struct track *track = &capture->tracks.items[i];
        if (track->is_counter && (!wants(wish, BY_TRACK) || wish->values[BY_TRACK] == i) &&
            (!wish->name || text_is(capture_text(capture, track->name), wish->name))) {
            add_stretch(
                rows, (struct stretch){member, NULL, track->first, track->first + track->count, i});
        }
    }
}

static void add_stored(struct rows *rows, const struct member *member, const struct wish *wish)
{
    const struct capture *capture = member->capture;
    if (wants(wish, BY_SOURCE) || wants(wish, BY_DESTINATION)) {
        struct link_list links =
            wants(wish, BY_SOURCE) ? link_list_from(capture, (uint32_t)wish->values[BY_SOURCE])
                                   : link_list_to(capture, (uint32_t)wish->values[BY_DESTINATION]);
        add_stretch(rows, (struct stretch){member, links.items, 0, (uint32_t)links.count});
    } else {
        add_table(rows, member, capture_view(capture, rows->table->stored).count, wish);
    }
}

static void add_member(struct rows *rows, const struct member *member, const struct wish *wish)
{
    switch (rows->table->shape) {
    case SHAPE_SLICES:
        add_slices(rows, member, wish);
        break;
    case SHAPE_ARGS:
        add_table(rows, member, member->capture->slices.count, wish);
        break;
    case SHAPE_COUNTERS:
        add_counters(rows, member, wish);
        break;
    case SHAPE_STORED:
        add_stored(rows, member, wish);
        break;
    default:
        add_stretch(rows, (struct stretch){member, NULL, 0, 1});
    }
}

static int order_by_name(const void *a, const void *b, const void *context)
{
    const struct stretch *x = a;
    const struct stretch *y = b;
    (void)context;
    return text_compare(capture_text(x->member->capture, x->tag),
                        capture_text(y->member->capture, y->tag));
}

size_t rows_count(const struct members *members, const struct sql_table *table)
{
    size_t count = table->scope & OF_RUN ? run_view(members->run, table->stored).count : 0;
    for (size_t i = 0; table->scope & OF_CAPTURE && i < members->list.count; i++) {
        const struct capture *capture = members->list.items[i].capture;
        count += table->stored                    ? capture_view(capture, table->stored).count
                 : table->shape == SHAPE_ARGS     ? capture->slices.count
                 : table->shape == SHAPE_COUNTERS ? capture->samples.count
                                                  : 1;
    }
    return count;
}

static void reset(struct rows *rows)
{
    search_free(rows->search);
    rows->search = NULL;
    rows->stretches.count = rows->next_stretch = 0;
    rows->stretch = (struct stretch){0};
    rows->places = (struct places){0};
    rows->arg = NULL;
}

void rows_start_at(struct rows *rows, struct places places)
{
    reset(rows);
    rows->places = places;
    rows_advance(rows);
}

void rows_start(struct rows *rows, const struct wish *wish)
{
    const struct members *members = rows->members;
    reset(rows);
    if (rows->table->scope & OF_RUN && !wants(wish, BY_CAPTURE) && !wants(wish, BY_RANK)) {
        add_table(rows, NULL, run_view(members->run, rows->table->stored).count, wish);
    }
    if (rows->table->scope & OF_CAPTURE) {
        int64_t first = wants(wish, BY_CAPTURE) ? wish->values[BY_CAPTURE] : 0;
        int64_t end = wants(wish, BY_CAPTURE) ? first + 1 : (int64_t)members->list.count;
        for (int64_t i = number_max(first, 0); i < end; i++) {
            rows->effort++;
            if (!wants(wish, BY_RANK) || wish->values[BY_RANK] == members->list.items[i].rank) {
                add_member(rows, &members->list.items[i], wish);
            }
        }
    }
    if (wish->order == NAME_ORDER) {
        sort_items(rows->stretches.items, rows->stretches.count, sizeof(struct stretch),
                   order_by_name, NULL);
    }
    rows_advance(rows);
}

static void enter(struct rows *rows, const struct member *member, uint32_t row)
{
    const struct table *stored = rows->table->stored;
    if (stored && (member != rows->member || !rows->view.table)) {
        rows->view =
            member ? capture_view(member->capture, stored) : run_view(rows->members->run, stored);
    }
    rows->effort++;
    rows->member = member;
    rows->row = row;
}

static void enter_next_place(struct rows *rows)
{
    struct places *places = &rows->places;
    struct place place = *places->items;
    /* Several args of one slice may have the key, and the slice must give them once. */
    do {
        places->items++;
    } while (--places->count > 0 && places->items->row == place.row &&
             places->items->source == place.source);
    rows->stretch.tag = places->sources[place.source].tag;
    enter(rows, places->sources[place.source].member, place.row);
}

static bool next_row(struct rows *rows)
{
    if (rows->places.count > 0) {
        enter_next_place(rows);
        return true;
    }
    struct search_hit hit;
    if (rows->search && search_next(rows->search, &hit)) {
        enter(rows, &rows->members->list.items[hit.owner], hit.slice);
        return true;
    }
    struct stretch *stretch = &rows->stretch;
    if (stretch->first == stretch->end) {
        if (rows->next_stretch == rows->stretches.count) {
            return false;
        }
        *stretch = rows->stretches.items[rows->next_stretch++];
    }
    enter(rows, stretch->member, stretch->ids ? stretch->ids[stretch->first] : stretch->first);
    stretch->first++;
    /* The slices of one name lie far apart, and waiting for each would take most of the time. */
    if (rows->table->shape == SHAPE_SLICES && stretch->ids && stretch->end - stretch->first > 4) {
        __builtin_prefetch(table_row(&rows->view, stretch->ids[stretch->first + 4]));
    }
    return true;
}

struct text rows_args(struct rows *rows)
{
    if (rows->args.capture != rows->member->capture) {
        args_reader_free(&rows->args);
        rows->args.capture = rows->member->capture;
    }
    return args_read(&rows->args, rows->row);
}

void rows_advance(struct rows *rows)
{
    if (rows->table->shape != SHAPE_ARGS) {
        rows->is_done = !next_row(rows);
        return;
    }
    for (rows->arg = json_tree_next(rows->arg); !rows->arg && next_row(rows);) {
        struct text args = rows_args(rows);
        struct error ignored;
        json_tree_free(&rows->tree);
        if (args.size > 0 && json_tree_parse(args, &rows->tree, &ignored)) {
            rows->arg = json_tree_first(rows->tree.root);
        }
    }
    rows->is_done = !rows->arg;
}

void rows_free(struct rows *rows)
{
    search_free(rows->search);
    array_free(&rows->stretches);
    args_reader_free(&rows->args);
    json_tree_free(&rows->tree);
}
