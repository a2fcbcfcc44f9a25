/* scene.h - builds the timeline of one torch_npu process, slice by slice. Times are microseconds.
 */
#ifndef NPUSCOPE_TESTS_SCENE_H
#define NPUSCOPE_TESTS_SCENE_H

#include <criterion/criterion.h>

#include "npuscope/model/builder.h"
#include "npuscope/roster/analyses.h"

#define US INT64_C(1000)

struct scene {
    struct capture *capture;
    uint32_t python; /* Tracks. The next is the same thread, in the CANN process. */
    uint32_t python_calls;
    uint32_t queue; /* The task queue's thread, and its calls. */
    uint32_t queue_calls;
    uint32_t bystander; /* A thread that launches nothing. */
    uint32_t stream;
    int64_t next_key;
    const char *args; /* Of the next slice only. */
};

struct scene scene_new(void);

uint32_t scene_slice(struct scene *scene, uint32_t track, enum role role, const char *name,
                     int64_t start_us, int64_t duration_us);

/* A kernel that nothing launched. */
struct kernel *scene_kernel(struct scene *scene, const char *name, int64_t start_us,
                            int64_t duration_us);

/* An operator that takes the 10 us before `issued_us`, its way through the task queue, a launch
 * call that ends at `launched_us`, and a kernel. Returns the operator. */
uint32_t scene_launch(struct scene *scene, const char *op, int64_t issued_us, int64_t launched_us,
                      int64_t start_us, int64_t duration_us);

void scene_step(struct scene *scene, unsigned number, int64_t start_us, int64_t duration_us);

/* Allocated memory of the component PTA. */
void scene_memory(struct scene *scene, int64_t time_us, int64_t bytes);

/* Runs every analysis with the default settings. Release with capture_free(). */
struct capture *scene_analyse(struct scene *scene);

#endif
