/* fixture.h - builds small synthetic captures by hand. Times count from FIXTURE_EPOCH_NS, where a
 * double can no longer hold single ns. */
#ifndef NPUSCOPE_TESTS_COMMUNICATION_FIXTURE_H
#define NPUSCOPE_TESTS_COMMUNICATION_FIXTURE_H

#include <criterion/criterion.h>

#include "npuscope/analysis/communication.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/json_tree.h"
#include "npuscope/export/communication_export.h"

#define FIXTURE_EPOCH_NS INT64_C(1767225600000000000)

/* A capture of device 0. It is released by the next call and by fixture_free(). */
struct capture *fixture_new(void);
void fixture_free(void);

/* Each returns the slice. `device` is NO_INDEX for the host. */
uint32_t fixture_slice(const char *name, enum role role, uint32_t device, int64_t start_ns,
                       int64_t end_ns);
uint32_t fixture_kernel(int64_t start_ns, int64_t end_ns);
uint32_t fixture_operator(const char *name, int64_t start_ns, int64_t end_ns);

/* Links a device slice to a new host call of 1 ns. */
void fixture_launch(int64_t call_ns, uint32_t slice);

/* A task of the last operator, from rank 0. It starts where the last one of its plane ended. */
struct fixture_task {
    uint32_t plane;
    enum task_kind kind;
    double us;
    int64_t bytes;
    const char *link; /* Of a copy. */
    uint32_t dst;
    const char *transport; /* By default SDMA, or RDMA for a send. */
    bool is_payload;
};

enum fixture_flags {
    WITH_FLAGS, /* Plane 0 is the master, and payloads are marked. */
    AS_IN_A_TRACE
};

void fixture_tasks(const struct fixture_task *tasks, size_t count, enum fixture_flags flags);

#define FIXTURE_TASKS(flags, ...)                                                                  \
    fixture_tasks((struct fixture_task[]){__VA_ARGS__},                                            \
                  COUNT_OF(((struct fixture_task[]){__VA_ARGS__})), flags)

/* Runs both analyses. */
struct communication fixture_analyse(const char *step_pattern);

/* Of that analysis. */
const struct step_gaps *fixture_gaps(void);

/* The parsed export of device 0, valid until the next one. */
const struct json_node *fixture_export(enum export_form form);
const struct json_node *fixture_export_matrix(enum export_form form);

/* The node at "a|b|c", or NULL; and its number, or NAN. */
const struct json_node *fixture_node(const struct json_node *root, const char *path);
double fixture_number(const struct json_node *root, const char *path);

#define expect_close(actual, expected)                                                             \
    cr_expect(fabs((actual) - (expected)) < 1e-12, "%s is %.15g", #actual, (double)(actual))

#endif
