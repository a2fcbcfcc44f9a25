#include "npuscope/roster/analyses.h"

#include <assert.h>

#include "npuscope/health/health.h"

/* ANALYSIS(x) stands for `const struct analysis x_analysis`, which its own folder defines. */
#define EACH_ANALYSIS(ANALYSIS)                                                                    \
    ANALYSIS(inputs)                                                                               \
    ANALYSIS(links)                                                                                \
    ANALYSIS(replay)                                                                               \
    ANALYSIS(records)                                                                              \
    ANALYSIS(steps)                                                                                \
    ANALYSIS(structure)                                                                            \
    ANALYSIS(communication)                                                                        \
    ANALYSIS(idle)                                                                                 \
    ANALYSIS(registry)                                                                             \
    ANALYSIS(efficiency)                                                                           \
    ANALYSIS(operators)                                                                            \
    ANALYSIS(memory)                                                                               \
    ANALYSIS(kernel_index)                                                                         \
    ANALYSIS(cluster)                                                                              \
    ANALYSIS(parallel)                                                                             \
    ANALYSIS(artifacts)                                                                            \
    ANALYSIS(failures)                                                                             \
    ANALYSIS(findings)                                                                             \
    ANALYSIS(health)

#define DECLARE(name) extern const struct analysis name##_analysis;
#define ADDRESS(name) &name##_analysis,

EACH_ANALYSIS(DECLARE)
const struct analysis *const analyses[] = {EACH_ANALYSIS(ADDRESS) NULL};

const struct result *analyses_result(size_t index)
{
    for (const struct analysis *const *analysis = analyses; *analysis; analysis++) {
        for (const struct result *result = (*analysis)->results; result && result->table;
             result++) {
            if (index-- == 0) {
                return result;
            }
        }
    }
    return NULL;
}

static inline bool follows_predecessors(size_t place)
{
    const char *const *after = analyses[place]->after;
    for (size_t i = 0; i < MAX_PREDECESSORS && after[i]; i++) {
        size_t earlier = 0;
        while (earlier < place && strcmp(analyses[earlier]->name, after[i]) != 0) {
            earlier++;
        }
        if (earlier == place) {
            return false;
        }
    }
    return true;
}

void analyses_of_capture(struct capture *capture, const struct analysis_settings *settings)
{
    for (size_t i = 0; analyses[i]; i++) {
        assert(follows_predecessors(i));
        if (analyses[i]->of_capture) {
            analyses[i]->of_capture(capture, settings);
        }
    }
    capture_finish(capture);
}

void analyses_of_run(struct run *run, const struct analysis_settings *settings)
{
    for (size_t i = 0; analyses[i]; i++) {
        assert(follows_predecessors(i));
        if (analyses[i]->of_run) {
            analyses[i]->of_run(run, settings);
        }
    }
    health_check_offers(run, analyses);
}
