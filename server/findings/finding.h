/* finding.h - how a rule drafts a finding, in English and Chinese at once.
 *
 *     struct finding *finding = finding_add(findings, FINDING_SLOW_RANK, impact_ns);
 *     json_write_index(&finding->subject, "rank", rank);
 *     finding_set_integer(finding, "rank", rank);
 *     finding_say(finding, FINDING_TITLE, "Rank {rank} costs {impact}",
 *                 "Rank {rank} 拖慢 {impact}");
 *
 * The impact is the wall-clock time that a fix could take off the profiled part of the job. It is
 * never a sum over ranks that run side by side, so that the impacts of all rules compare. */
#ifndef NPUSCOPE_FINDINGS_FINDING_H
#define NPUSCOPE_FINDINGS_FINDING_H

#include "ledger.h"
#include "npuscope/analysis/replay.h"
#include "npuscope/analysis/settings.h"
#include "npuscope/base/arena.h"
#include "npuscope/findings/findings.h"

enum finding_code {
#define FINDING(constant, ...) constant,
#include "finding_list.def"
#undef FINDING
    FINDING_CODE_COUNT
};

extern const char *const finding_code_names[FINDING_CODE_COUNT];

enum finding_part {
    FINDING_TITLE,   /* What is wrong: one line, with no full stop. Its cost is added to it. */
    FINDING_DETAIL,  /* What was measured. */
    FINDING_ACTION,  /* What to try. */
    FINDING_CAUTION, /* What to know before that. */
    FINDING_PART_COUNT
};

/* Wall-clock time within the profile. */
struct period {
    int64_t ns;    /* 0 if it is not known. */
    int64_t steps; /* 0 if it is not cut into any. */
};

struct finding_value {
    const char *name;
    struct phrase phrase;
};

/* Rules write it through fix.h. */
struct fix {
    bool is_ideal; /* It takes all of a cost away, which no real remedy quite does. */
    bool is_for_rare_events;

    /* Private. */
    struct buffer text;
    struct json_writer json;
    size_t open_at;
    struct change_list changes; /* Empty unless it has been replayed. */
    struct prediction predicted;
    bool is_planned;
};

struct finding {
    enum finding_code code;
    int64_t impact_ns;
    enum severity severity;     /* Left alone, it follows from the impact. */
    struct json_writer subject; /* An open object: what the finding is about. */
    bool has_likely_cause;      /* Though its code says that it has none. */
    struct phrase last_detail;  /* Said after all the rest, if it is set. */

    struct fix fix;

    /* Private. */
    int64_t replayed_ns; /* NO_VALUE unless its fix has been replayed. */
    enum tier tier;
    struct findings *owner;
    struct period period; /* What its impact is a share of. */
    struct buffer subject_text;
    struct buffer parts[FINDING_PART_COUNT][LANGUAGE_COUNT];
    struct buffer evidence[LANGUAGE_COUNT];
    ARRAY(struct finding_value) values;
};

struct findings {
    struct run *run;
    const struct analysis_settings *settings;
    struct period profiled; /* The job's. */
    /* By capture, the time that its own losses are a share of. That is the job's, unless the
     * capture has no rank to itself: then it may be another window or another job, and has its own.
     */
    struct period *periods;
    struct ledger ledger;
    struct replay *replay; /* NULL with no timeline. */
    struct replay_summary replayed;
    double sample_factor;               /* From the steps that it replays to all. */
    bool has_found[FINDING_CODE_COUNT]; /* In the tiers that are closed. */
    bool has_hung;                      /* The timelines end in a hang. */
    ARRAY(struct finding *) drafts;     /* Rules only add to these: they read the ledger. */
    struct arena arena;                 /* Lives as long as the drafts. */
};

/* Sets the values {impact}, {impact_share} of the profiled time, and {in_steps}, such as " over 3
 * steps", for a sum beside a title that is about one. */
struct finding *finding_add(struct findings *findings, enum finding_code code, int64_t impact_ns);

/* A share of the time that the job would take without its faults: one long stall must not hide
 * everything else. NAN if that time is not known. */
double findings_share(const struct findings *findings, int64_t ns);

/* Whether advice with this impact is worth a user's time. A fault is reported whatever it costs. */
bool findings_is_worthwhile(const struct findings *findings, int64_t impact_ns);

/* The same for what one capture loses. */
double findings_share_on(const struct findings *findings, uint32_t capture, int64_t ns);
bool findings_is_worthwhile_on(const struct findings *findings, uint32_t capture,
                               int64_t impact_ns);
bool finding_is_worthwhile(const struct finding *finding);

/* What its replay gains; with none, its impact. */
static inline int64_t finding_gain_ns(const struct finding *finding)
{
    return finding->replayed_ns == NO_VALUE ? finding->impact_ns : finding->replayed_ns;
}

static inline bool finding_gains_nothing(const struct finding *finding)
{
    return finding_gain_ns(finding) < finding->impact_ns / 100;
}

/* Otherwise that is an upper bound. */
static inline bool finding_gain_is_expected(const struct finding *finding)
{
    return finding->replayed_ns != NO_VALUE && !finding->fix.is_ideal;
}

/* The same in a mean step; NO_VALUE with no steps. */
int64_t finding_gain_per_step_ns(const struct finding *finding);

/* Makes its impact a share of that capture's time. */
void finding_measure_on(struct finding *finding, uint32_t capture);

/* Each sets or replaces what {name} stands for in later texts. `name` is borrowed. */
void finding_set_text(struct finding *finding, const char *name, const char *text);
void finding_set_phrase(struct finding *finding, const char *name, const char *english,
                        const char *chinese);
void finding_set_integer(struct finding *finding, const char *name, int64_t value);
void finding_set_real(struct finding *finding, const char *name, double value);    /* 17.4 */
void finding_set_duration(struct finding *finding, const char *name, int64_t ns);  /* 4.2 ms */
void finding_set_bytes(struct finding *finding, const char *name, int64_t bytes);  /* 1.5 MiB */
void finding_set_percent(struct finding *finding, const char *name, double ratio); /* 12% */

struct rank_list {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

/* Leaves out NO_INDEX and a repeat: captures come in order, so a rank's windows are adjacent. */
static inline void rank_list_add(struct rank_list *list, uint32_t rank)
{
    if (rank != NO_INDEX && (list->count == 0 || *array_last(list) != rank)) {
        array_add(list, rank);
    }
}

/* Writes ranks to the subject, as the array `key`. */
void finding_write_ranks(struct finding *finding, const char *key, const uint32_t *ranks,
                         size_t count);

/* "rank 3" or "ranks 0-7, 12", cut short when long. `ranks` ascend. */
void finding_set_ranks(struct finding *finding, const char *name, const uint32_t *ranks,
                       size_t count);

/* Adds sentences to a part, each on a line of its own. A value that opens an English one gets a
 * capital if it is a phrase. */
void finding_say(struct finding *finding, enum finding_part part, const char *english,
                 const char *chinese);

/* Takes back all that a part has said. */
void finding_retract(struct finding *finding, enum finding_part part);

static inline void finding_say_phrase(struct finding *finding, enum finding_part part,
                                      struct phrase phrase)
{
    finding_say(finding, part, phrase.in[LANGUAGE_ENGLISH], phrase.in[LANGUAGE_CHINESE]);
}

/* What the viewer opens. */
enum evidence_kind {
    EVIDENCE_SLICES,        /* The timeline, with these slices of a capture selected. */
    EVIDENCE_RANGE,         /* The timeline, from start to end on the capture's own clock. */
    EVIDENCE_STEP,          /* The step times of a capture, or of all. */
    EVIDENCE_COLLECTIVE,    /* One collective across ranks. */
    EVIDENCE_LINK,          /* The link matrix, at `src` and `dst`. */
    EVIDENCE_CLOCKS,        /* The offsets between hosts. */
    EVIDENCE_COMMUNICATION, /* The tables of a capture: */
    EVIDENCE_IDLE,
    EVIDENCE_OPERATORS,
    EVIDENCE_MEMORY,
    EVIDENCE_MODEL,
    EVIDENCE_EFFICIENCY,
    EVIDENCE_PARALLELISM, /* Of the run: its pipeline and its experts. */
    EVIDENCE_PATH,
    EVIDENCE_KERNELS,
    EVIDENCE_ARTIFACT, /* Its page. `capture` is the artifact's index. */
    EVIDENCE_SNAPSHOT, /* The same, with a device as its `item`. */
    EVIDENCE_HANG,
    EVIDENCE_KIND_COUNT
};

/* Members that do not apply are NO_INDEX or NO_VALUE. */
struct evidence {
    enum evidence_kind kind;
    uint32_t capture;       /* An index into the run's captures. */
    const uint32_t *slices; /* Of that capture. NO_INDEX is skipped. */
    size_t slice_count;
    int64_t start_ns; /* Left unknown, the range is that of the slices. */
    int64_t end_ns;
    uint32_t step;       /* Its number. */
    uint32_t collective; /* Its id among the collectives across ranks. */
    uint32_t src;        /* Global ranks. */
    uint32_t dst;
    const char *item; /* What to select on that page, such as a kernel or a node; or NULL. */
};

/* Start all evidence from this. */
struct evidence evidence_of(enum evidence_kind kind, uint32_t capture);

/* Add the most telling first. The label takes values as the sentences do. */
void finding_add_evidence(struct finding *finding, const struct evidence *evidence,
                          const char *english, const char *chinese);

/* For one that is no draft, and only holds values and texts. */
void finding_release(struct finding *finding);

/* Moves the drafts to the run's tables, ranked, and releases them. */
void findings_publish(struct findings *findings);

#endif
