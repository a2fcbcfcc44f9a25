/* clues.h - what the graph needs of connection ids and args, noted while a capture still has the
 * first at hand and before the second are slow to reach. */
#ifndef NPUSCOPE_ANALYSIS_REPLAY_CLUES_H
#define NPUSCOPE_ANALYSIS_REPLAY_CLUES_H

#include "npuscope/analysis/settings.h"
#include "npuscope/model/capture.h"

enum clue_kind {
    CLUE_STREAM, /* `slice` is a collective or a synchronising call, and `stream` its own. */
    CLUE_WAIT,   /* `stream` waits at `slice` for what came before `record` on `other_stream`. */
    CLUE_EVENT   /* The same for the host, in the call `slice`. */
};

/* Streams are tracks. On Ascend the slices are event tasks; on a GPU they are calls. */
struct replay_clue {
    uint32_t slice;
    uint32_t stream;
    uint32_t record;
    uint32_t other_stream;
    uint32_t kind;
};

extern const struct table replay_clue_table;

void clues_find(struct capture *capture, const struct analysis_settings *settings);

#endif
