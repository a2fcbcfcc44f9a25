/* parts.h - the stages of the step analysis. */
#ifndef NPUSCOPE_ANALYSIS_STEPS_PARTS_H
#define NPUSCOPE_ANALYSIS_STEPS_PARTS_H

#include "npuscope/analysis/steps.h"
#include "npuscope/base/span.h"

enum {
    MAX_STEP_ROWS = 250000
};

enum work_kind {
    WORK_COMPUTING,
    WORK_COLLECTIVE,
    WORK_P2P,
    WORK_RECEIVE /* The kind of p2p that the vendor calls a bubble. */
};

/* The ids of the kernels, collectives and other stream tasks, ascending. They are few among the
 * slices, so they are picked out once. */
struct task_list {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

struct task_list work_find_tasks(const struct capture *capture);

/* A kernel or a communication operator. Copies and event tasks are not work. */
struct work {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t slice;
    uint32_t device;
    uint32_t stated_step; /* The number that a kernel table gives. */
    uint32_t row;         /* Its step, or NO_INDEX. */
    enum work_kind kind;
};

struct work_list {
    struct work *items;
    size_t count;
    size_t capacity;
};

/* Each gives the work by device, then start. */
struct work_list work_of_timeline(const struct capture *capture);
struct work_list work_of_tasks(const struct capture *capture, const struct task_list *tasks);
struct work_list work_of_tables(const struct capture *capture);

/* Gives each item the step whose device range holds its start. */
void work_assign_steps(struct work_list *work, const struct capture *capture);

/* Orders by step, then start. Work outside every step comes last. */
void work_order_by_step(struct work_list *work);

/* A zeroed one is empty. */
struct overlap {
    struct span_union computing;
    struct span_union communication;
    struct span_union p2p;
    struct span_union busy;
    struct span_union exposed;
    struct span_union exposed_p2p;
    int64_t bubble_ns;
};

/* Replaces the sets by those of some work, which is in order of start. */
void overlap_fill(struct overlap *overlap, const struct work *work, size_t count);
void overlap_free(struct overlap *overlap);

/* Adds the tracks of `Overlap Analysis`, unless the input has them. */
void overlap_add_tracks(struct capture *capture, const struct task_list *tasks,
                        const struct work_list *work);

/* Fills the times of `steps` from work that is ordered by step. */
void overlap_measure_steps(struct step *steps, const struct work_list *work);

/* From work that is ordered by step, once the steps are stored and measured. */
struct step_gaps gaps_find(const struct capture *capture, const struct task_list *tasks,
                           const struct work_list *work);

/* Whether the time between two rows of one device belongs to the later one. */
bool wall_follows(const struct step *previous, const struct step *step);

/* Fills the wall and `before_step_ns` of the stored steps. A last step in which the device stays
 * idle for `hang_ns` after its last work has hung, and that wait is added to the gaps. */
void wall_measure_steps(struct capture *capture, const struct task_list *tasks,
                        struct step_gaps *gaps, int64_t hang_ns);

struct step_list {
    struct step *items;
    size_t count;
    size_t capacity;
};

/* The marked steps in time order, with no device. One that is marked on the host has a host range,
 * and one that is marked on a device has a device range. */
struct step_list marks_find(struct capture *capture, const char *pattern);

/* Gives each kernel the step whose device range holds its start. */
void steps_number_kernels(struct capture *capture);

/* Stores what step_finder_of() needs, from the rows of step_table. */
void step_finder_build(struct store *store);

#endif
