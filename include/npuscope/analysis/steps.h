/* steps.h - the tables of steps, and what other analyses ask of them. */
#ifndef NPUSCOPE_ANALYSIS_STEPS_H
#define NPUSCOPE_ANALYSIS_STEPS_H

#include "npuscope/analysis/settings.h"
#include "npuscope/analysis/structure.h"
#include "npuscope/model/run.h"
#include "npuscope/model/step.h"

/* In a capture's store: by device, then in the order of the steps. Every analysis works by these.
 * They are the marked steps; in a capture with none, its iterations. */
extern const struct table step_table;

/* The same by the marks alone, as the vendor's tools have it. */
extern const struct table marked_step_table;

struct run_step {
    struct step step;
    uint32_t capture; /* An index into the run's captures. */
    uint32_t rank;
};

/* In a run's store: the steps of each capture in turn. The owner is the run. */
extern const struct table run_step_table;
extern const struct table run_marked_step_table;

/* Looks steps up by time in O(log steps). It borrows from the capture, and needs no release. */
struct step_finder {
    const struct step *steps;
    size_t step_count;
    const struct step_piece *pieces;
    size_t piece_count;
};

struct step_finder step_finder_of(const struct capture *capture);

/* The first step whose device range holds `time_ns` (start <= t < end), or NULL. `device` is as
 * capture_device_of() gives it. */
const struct step *step_on_device(const struct step_finder *finder, uint32_t device,
                                  int64_t time_ns);

/* The same by host range; it gives the step's row for the first device. */
const struct step *step_on_host(const struct step_finder *finder, int64_t time_ns);

/* A stretch in which a step's device neither computes nor communicates. */
struct step_gap {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t step_row;     /* In step_table. */
    uint32_t before_slice; /* The kernel or operator that ends at its start. */
    uint32_t after_slice;  /* The one that starts at its end. Either may be NO_INDEX. */
    bool is_before_step;   /* It ends with the step's first work, so is no part of its free time. */
    bool is_last_wait;     /* Nor is this: the rank hung, and no work ends it. */
};

/* By step row, then time; then those before steps. The former sum to exactly the `free_ns` of a
 * STEP_FROM_TIMELINE row; other rows have none. Release with array_free(). */
struct step_gaps {
    struct step_gap *items;
    size_t count;
    size_t capacity;
};

/* Fills run_step_table from the run's ordered captures. */
void steps_collect(struct run *run);

/* Fills step_table. */
struct step_gaps steps_analyse(struct capture *capture, const struct analysis_settings *settings);

/* Fills marked_step_table. Then, if no step is marked, makes the steps anew from the iterations.
 * Each of those gets its `step`, and each step its `kind`. */
void steps_follow_iterations(struct capture *capture, const struct analysis_settings *settings,
                             struct iteration *iterations, size_t count);

/* Holds those gaps until the idle analysis has judged them. It is stored empty. */
extern const struct table step_gap_table;

#endif
