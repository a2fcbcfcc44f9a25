/* part.h - one capture of an extract: a rank's consecutive steps, or all that it recorded. */
#ifndef NPUSCOPE_EXTRACT_PART_H
#define NPUSCOPE_EXTRACT_PART_H

#include <stdio.h>

#include "npuscope/extract/extract.h"
#include "npuscope/model/step.h"
#include "scrub.h"

struct part {
    const struct capture *capture;
    struct scrub *scrub; /* NULL keeps every text. */
    bool is_whole;
    struct number_range steps;

    /* Filled by part_select(). */
    bool has_iterations; /* Its steps are inferred, and must not be written as if they were marked.
                          */
    int64_t start_ns;
    int64_t end_ns;
    int64_t work_start_ns;
    int64_t resumed_ns; /* See PROPERTY_RESUMED; or NO_VALUE. */
    bool *keeps;        /* By slice. Release with bulk_free(). */
};

void part_select(struct part *part);

static inline bool part_has_step(const struct part *part, uint32_t number)
{
    return part->is_whole || (number >= part->steps.first && number <= part->steps.last);
}

static inline bool part_has_time(const struct part *part, int64_t ns)
{
    return ns >= part->start_ns && ns <= part->end_ns;
}

/* A file's content so far. Whoever adds much calls output_drain() now and then. */
struct output {
    struct buffer text;
    FILE *file;
};

void output_drain(struct output *output);

/* Each adds a whole file, or nothing if the part has nothing for it. */
typedef void part_writer(const struct part *part, struct output *output);
part_writer part_write_ascend_trace, part_write_kineto_trace;
part_writer part_write_info, part_write_metadata;
part_writer part_write_kernels, part_write_memory, part_write_module_memory, part_write_allocations;
part_writer part_write_step_times, part_write_communication, part_write_matrix;

/* A property that holds JSON, if the capture has it. */
void part_write_property(const struct part *part, const char *property, struct json_writer *json,
                         const char *key);

#endif
