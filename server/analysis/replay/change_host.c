/* change_host.c - changes to the time of a host. */
#include "idle/activity.h"
#include "npuscope/analysis/idle.h"
#include "npuscope/base/sort.h"
#include "scenario.h"

static void add_stretch(struct host_scale *scale, int64_t start_ns, double factor)
{
    scale->count -= scale->count > 0 && array_last(scale)->start_ns == start_ns;
    if (factor != (scale->count > 0 ? array_last(scale)->factor : 1)) {
        array_add(scale, (struct stretch){start_ns, factor});
    }
}

/* Spans come in order, and do not overlap. */
static void add_span(struct host_scale *scale, struct span span, double factor)
{
    add_stretch(scale, span.start_ns, factor);
    add_stretch(scale, span.end_ns, 1);
}

/* Releases `other`. */
static void multiply(struct host_scale *scale, struct host_scale *other)
{
    struct host_scale product = {0};
    for (size_t a = 0, b = 0; a < scale->count || b < other->count;) {
        bool is_own = b == other->count ||
                      (a < scale->count && scale->items[a].start_ns <= other->items[b].start_ns);
        int64_t start_ns = is_own ? scale->items[a++].start_ns : other->items[b++].start_ns;
        add_stretch(&product, start_ns,
                    (a ? scale->items[a - 1].factor : 1) * (b ? other->items[b - 1].factor : 1));
    }
    array_free(scale);
    array_free(other);
    *scale = product;
}

static double mean_factor(const struct host_scale *scale, struct span span)
{
    size_t next =
        sort_count_below(scale->items, scale->count, sizeof *scale->items, span.start_ns + 1);
    double factor = next > 0 ? scale->items[next - 1].factor : 1;
    double scaled_ns = 0;
    int64_t at_ns = span.start_ns;
    for (; next < scale->count && scale->items[next].start_ns < span.end_ns; next++) {
        scaled_ns += factor * (double)(scale->items[next].start_ns - at_ns);
        at_ns = scale->items[next].start_ns;
        factor = scale->items[next].factor;
    }
    return at_ns == span.start_ns ? factor
                                  : (scaled_ns + factor * (double)(span.end_ns - at_ns)) /
                                        (double)(span.end_ns - span.start_ns);
}

static bool is_along_chain(const struct replay *replay, uint32_t edge, uint32_t point)
{
    const struct point *source = &replay->points.items[replay->edges.items[edge].source];
    return point_is_host(source) && source->owner == replay->points.items[point].owner;
}

static struct span span_of(const struct replay *replay, uint32_t edge, uint32_t point)
{
    return (struct span){replay->points.items[replay->edges.items[edge].source].time_ns,
                         replay->points.items[point].time_ns};
}

static uint32_t end_chain(const struct replay *replay, uint32_t part)
{
    return part + 1 < replay->parts.count ? replay->parts.items[part + 1].main_chain
                                          : (uint32_t)replay->chains.count;
}

static bool selects_slices(const struct change *change)
{
    return change->selectors[SELECT_NAME].is_set || change->selectors[SELECT_ACTIVITY].is_set;
}

static enum activity_kind wanted_activity(const struct change *change)
{
    static const enum activity_kind kinds[IDLE_CAUSE_COUNT] = {
        [IDLE_COMPILATION] = ACTIVITY_COMPILATION,
        [IDLE_DATA_LOADING] = ACTIVITY_DATA_LOADING,
        [IDLE_GARBAGE_COLLECTION] = ACTIVITY_GARBAGE_COLLECTION};
    return change->selectors[SELECT_ACTIVITY].is_set
               ? kinds[change->selectors[SELECT_ACTIVITY].number]
               : ACTIVITY_NONE;
}

/* By chain from the part's first, where the slices that the change selects lie. Returns how many.
 */
static int64_t find_spans(const struct part *part, const struct change *change,
                          struct span_union *chains)
{
    const struct capture *capture = part->capture;
    enum activity_kind wanted = wanted_activity(change);
    int64_t count = 0;
    for (const struct name_run *run = capture->name_runs.items;
         run != items_end(capture->name_runs.items, capture->name_runs.count); run++) {
        const uint32_t *slices = &capture->slices_by_name.items[run->first];
        enum activity_kind kind = activity_of_name(capture_text(capture, run->name), run->role);
        /* The collector has a track of its own, and stops every thread that runs Python. */
        uint32_t chain = kind == ACTIVITY_GARBAGE_COLLECTION ? part->main_chain
                                                             : part->chain_of_track[run->track];
        if (chain == NO_INDEX ||
            !change_matches_text(change, SELECT_NAME, capture_string(capture, run->name)) ||
            (wanted && kind != wanted)) {
            continue;
        }
        for (size_t i = 0; i < run->count; i++) {
            const struct slice *slice = &capture->slices.items[slices[i]];
            if (wanted != ACTIVITY_COMPILATION || slice->duration_ns >= MIN_COMPILATION_NS) {
                array_add(&chains[chain - part->main_chain],
                          (struct span){part_aligned_ns(part, slice->start_ns),
                                        part_aligned_ns(part, slice_end_ns(slice))});
                count++;
            }
        }
    }
    return count;
}

/* Where the change applies on each of the part's chains, as a factor of 0. */
static struct host_scale *selection_of(const struct replay *replay, uint32_t index,
                                       const struct change *change, int64_t *matched)
{
    const struct part *part = &replay->parts.items[index];
    size_t count = end_chain(replay, index) - part->main_chain;
    struct host_scale *selection = bulk_new(count, sizeof *selection);
    struct span_union *spans = bulk_new(count, sizeof *spans);
    *matched += selects_slices(change) ? find_spans(part, change, spans) : (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        struct span_union merged = {0};
        sort_items(spans[i].items, spans[i].count, sizeof(struct span), sort_by_leading_int64,
                   NULL);
        for (size_t k = 0; k < spans[i].count; k++) {
            span_union_add(&merged, spans[i].items[k]);
        }
        for (size_t k = 0; k < merged.count; k++) {
            add_span(&selection[i], merged.items[k], 0);
        }
        if (!selects_slices(change)) {
            add_stretch(&selection[i], -MAX_TIME_NS, 0);
        }
        array_free(&merged);
        array_free(&spans[i]);
    }
    bulk_free(spans);
    return selection;
}

/* A call that is removed waits for nothing. */
static void drop_waits(struct replay *replay, const struct part *part,
                       const struct host_scale *selection)
{
    for (uint32_t id = part->first_point; id < part->end_point; id++) {
        const struct point *point = &replay->points.items[id];
        if ((point->kind == POINT_RETURN || point->kind == POINT_BLOCKING) &&
            mean_factor(&selection[point->owner - part->main_chain],
                        nesting_instant(point->time_ns - (point->kind == POINT_RETURN))) == 0) {
            EACH_EDGE(edge, replay, id) {
                replay->lags[edge] =
                    is_along_chain(replay, edge, id) ? replay->lags[edge] : NO_VALUE;
            }
        }
    }
}

struct tally {
    const struct scenario *scenario;
    struct peers peers;
    uint32_t part;
    uint32_t chain;
    double busy_ratio; /* Of the edge in hand: the rest of it is waiting. */
    struct name_totals *totals;
    struct host_scale scale;
};

static uint64_t name_of(const struct tally *tally, uint32_t slice)
{
    const struct part *part = &tally->scenario->replay->parts.items[tally->part];
    const struct capture *capture = part->capture;
    uint64_t hash =
        slice == NO_INDEX ? 0 : text_hash(capture_text(capture, capture->slices.items[slice].name));
    return hash + (tally->chain != part->main_chain);
}

static void count_stretch(void *context, struct span span, uint32_t slice)
{
    struct tally *tally = context;
    name_totals_add(tally->totals, name_of(tally, slice),
                    tally->busy_ratio * (double)(span.end_ns - span.start_ns) *
                        mean_factor(&tally->scenario->scales[tally->chain], span));
}

static void count_host(void *context, uint32_t index, struct name_totals *totals)
{
    struct tally *tally = context;
    struct replay *replay = tally->scenario->replay;
    const struct part *part = &replay->parts.items[index];
    tally->part = index;
    tally->totals = totals;
    for (uint32_t point = part->first_point; point < part->end_point; point++) {
        EACH_EDGE(edge, replay, point) {
            struct span span = span_of(replay, edge, point);
            if (point_is_host(&replay->points.items[point]) &&
                is_along_chain(replay, edge, point) && replay->lags[edge] > 0) {
                tally->chain = replay->points.items[point].owner;
                tally->busy_ratio =
                    (double)replay->lags[edge] / (double)(span.end_ns - span.start_ns);
                chain_visit_operators(replay, tally->chain, span, count_stretch, tally);
            }
        }
    }
}

static void scale_stretch(void *context, struct span span, uint32_t slice)
{
    struct tally *tally = context;
    add_span(&tally->scale, span, peers_factor(&tally->peers, tally->part, name_of(tally, slice)));
}

/* Turns a selection into the factors that make the chain like its peers there. */
static void liken(struct tally *tally, struct host_scale *selection)
{
    for (size_t i = 0; i < selection->count; i += 2) {
        struct span span = {selection->items[i].start_ns, i + 1 < selection->count
                                                              ? selection->items[i + 1].start_ns
                                                              : MAX_TIME_NS};
        chain_visit_operators(tally->scenario->replay, tally->chain, span, scale_stretch, tally);
    }
    array_free(selection);
    *selection = tally->scale;
    tally->scale = (struct host_scale){0};
}

int64_t change_host(struct scenario *scenario, const struct change *change)
{
    struct replay *replay = scenario->replay;
    if (!scenario->scales) {
        scenario->scales = bulk_new(replay->chains.count, sizeof *scenario->scales);
        scenario->queue_factors = bulk_new(replay->parts.count, sizeof *scenario->queue_factors);
        for (size_t i = 0; i < replay->parts.count; i++) {
            scenario->queue_factors[i] = 1;
        }
    }
    struct tally tally = {scenario, {replay, count_host, &tally}};
    if (change->action == ACTION_LIKE_PEERS) {
        peers_count(&tally.peers, change);
    }
    int64_t matched = 0;
    for (tally.part = 0; tally.part < replay->parts.count; tally.part++) {
        const struct part *part = &replay->parts.items[tally.part];
        if (!change_has_rank(change, part->rank)) {
            continue;
        }
        struct host_scale *selection = selection_of(replay, tally.part, change, &matched);
        if (change->action == ACTION_REMOVE) {
            drop_waits(replay, part, selection);
        }
        for (tally.chain = part->main_chain; tally.chain < end_chain(replay, tally.part);
             tally.chain++) {
            struct host_scale *own = &selection[tally.chain - part->main_chain];
            for (size_t i = 0; change->action == ACTION_FACTOR && i < own->count; i += 2) {
                own->items[i].factor = change->amount;
            }
            if (change->action == ACTION_LIKE_PEERS) {
                liken(&tally, own);
            }
            multiply(&scenario->scales[tally.chain], own);
        }
        if (!selects_slices(change) && change->action != ACTION_LIKE_PEERS) {
            scenario->queue_factors[tally.part] *= change->amount;
        }
        bulk_free(selection);
    }
    peers_free(&tally.peers);
    return matched;
}

void host_changes_copy(struct scenario *scenario, const struct scenario *kept)
{
    const struct replay *replay = kept->replay;
    scenario->scales = bulk_copy(kept->scales, replay->chains.count, sizeof *kept->scales);
    scenario->queue_factors =
        bulk_copy(kept->queue_factors, replay->parts.count, sizeof *kept->queue_factors);
    for (size_t i = 0; scenario->scales && i < replay->chains.count; i++) {
        struct host_scale *scale = &scenario->scales[i];
        scale->items = bulk_copy(scale->items, scale->count, sizeof *scale->items);
        scale->capacity = scale->count;
    }
}

void host_changes_apply(const struct scenario *scenario)
{
    struct replay *replay = scenario->replay;
    for (uint32_t id = 0; scenario->scales && id < replay->points.count; id++) {
        const struct point *point = &replay->points.items[id];
        if (!point_is_host(point)) {
            continue;
        }
        EACH_EDGE(edge, replay, id) {
            if (is_along_chain(replay, edge, id)) {
                replay->lags[edge] =
                    scale_lag(replay->lags[edge], mean_factor(&scenario->scales[point->owner],
                                                              span_of(replay, edge, id)));
            } else if (point_is_host(&replay->points.items[replay->edges.items[edge].source])) {
                replay->lags[edge] =
                    scale_lag(replay->lags[edge],
                              scenario->queue_factors[replay->chains.items[point->owner].part]);
            }
        }
    }
}

void host_changes_free(struct scenario *scenario)
{
    for (size_t i = 0; scenario->scales && i < scenario->replay->chains.count; i++) {
        array_free(&scenario->scales[i]);
    }
    bulk_free(scenario->scales);
    bulk_free(scenario->queue_factors);
}
