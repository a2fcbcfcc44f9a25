/* search.h - walks the slices of finished captures in start order, by merging the stored runs of
 * each name or row. A first page costs O(runs * log slices), however many slices match. Only
 * `keep` has to look at each one. */
#ifndef NPUSCOPE_MODEL_SEARCH_H
#define NPUSCOPE_MODEL_SEARCH_H

#include "npuscope/base/span.h"
#include "npuscope/model/capture.h"

/* Start from search_everything(). What it points to must outlive the search. */
struct slice_filter {
    const char *name_part; /* In any case. */
    const uint32_t *tracks;
    size_t track_count; /* 0 for all. */
    unsigned roles;
    int64_t start_ns; /* Keeps what overlaps [start_ns, end_ns), on the search's clock. */
    int64_t end_ns;
    int64_t from_ns; /* Where the walk begins, inclusive; NO_VALUE for the very beginning. */
    bool (*keep)(const struct capture *capture, uint32_t slice, const void *context);
    const void *context;
    struct span kept_starts; /* On the capture's clock: `keep` takes none that starts elsewhere. */
};

struct slice_filter search_everything(void);

struct search *search_new(bool descending);
void search_free(struct search *search);

/* Before the first search_next(). The search's clock is the capture's less `offset_ns`. */
void search_add(struct search *search, const struct capture *capture, uint32_t owner,
                int64_t offset_ns, const struct slice_filter *filter);

/* All matches, and those of them that the walk skips because of `from_ns`. */
size_t search_total(const struct search *search);
size_t search_skipped(const struct search *search);

struct search_hit {
    const struct capture *capture;
    uint32_t owner;
    uint32_t slice;
};

/* False at the end. */
bool search_next(struct search *search, struct search_hit *hit);

/* A search of one track between two instants. */
struct search *search_track(const struct capture *capture, uint32_t track, int64_t start_ns,
                            int64_t end_ns);

#endif
