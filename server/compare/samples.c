/* A run's steps as the samples that judge_steps() compares. O(n log n) in its rows of steps, and in
 * the kernels of one capture. */
#include <math.h>

#include "digest_tables.h"
#include "npuscope/analysis/steps.h"
#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

/* The devices' rows of one step. */
struct step_sum {
    struct step_parts parts;
    double devices;
    uint32_t number;
};

/* A row that counts, with the device that it is a sample of. */
struct device_step {
    struct step_sample sample;
    uint32_t device;
};

struct sampler {
    ARRAY(struct step_sum) sums;
    struct map sum_of; /* By number. */
    ARRAY(struct sampled_device) devices;
    ARRAY(uint32_t) last_numbers; /* One for each device. */
    struct map device_of;         /* By rank and id. */
    ARRAY(struct device_step) steps;
};

static double real_of(int64_t value)
{
    return value == NO_VALUE ? NAN : (double)value;
}

static void add_to_job(struct sampler *sampler, const struct step *step)
{
    uint32_t place = map_get_or_put(&sampler->sum_of, step->step, (uint32_t)sampler->sums.count);
    if (place >= sampler->sums.count) {
        array_add(&sampler->sums, (struct step_sum){.number = step->step});
    }
    double *ns = sampler->sums.items[place].parts.ns;
    sampler->sums.items[place].devices++;
    ns[PART_MEAN_STEP] += (double)step->wall_ns;
    if (!step_has_work(step)) {
        ns[PART_FREE] += (double)step->wall_ns;
        return;
    }
    ns[PART_BEFORE_STEP] += (double)number_max(step->before_step_ns, 0);
    ns[PART_COMPUTING] += real_of(step->computing_ns);
    ns[PART_EXPOSED_COMMUNICATION] += real_of(step->exposed_communication_ns);
    ns[PART_FREE] += real_of(step->free_ns);
    ns[PART_OVERLAPPED_COMMUNICATION] += real_of(step->overlapped_communication_ns);
}

/* A later capture of a device goes on where the last one stopped. One that repeats its steps is of
 * another process, as when each server of a fleet calls its card 0. */
static uint32_t device_for(struct sampler *sampler, const struct run_step *row)
{
    uint64_t key = map_pair(row->rank, row->step.device);
    uint32_t device = map_get(&sampler->device_of, key);
    if (device == NO_INDEX || row->step.step <= sampler->last_numbers.items[device]) {
        device = (uint32_t)sampler->devices.count;
        struct sampled_device added = {.rank = row->rank, .id = row->step.device};
        if (device > 0 && array_last(&sampler->devices)->rank == row->rank) {
            added.place = array_last(&sampler->devices)->place + 1;
        }
        array_add(&sampler->devices, added);
        array_add(&sampler->last_numbers, 0);
        map_put(&sampler->device_of, key, device);
    }
    return device;
}

/* A step with no work counts once its device has had some: the job spent that time. */
static void add_rows(struct sampler *sampler, const struct run_step *rows, size_t count)
{
    uint32_t device = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &rows[i].step;
        if (i > 0 &&
            (rows[i].capture != rows[i - 1].capture || step->device != rows[i - 1].step.device)) {
            device = NO_INDEX;
        }
        if (step->wall_ns <= 0 || (device == NO_INDEX && !step_has_work(step))) {
            continue;
        }
        device = device == NO_INDEX ? device_for(sampler, &rows[i]) : device;
        sampler->devices.items[device].count++;
        sampler->last_numbers.items[device] = step->step;
        array_add(&sampler->steps,
                  (struct device_step){{(double)step->wall_ns, step->step}, device});
        add_to_job(sampler, step);
    }
}

static struct step_sample *group_by_device(struct sampler *sampler)
{
    struct step_sample *steps = bulk_new(sampler->steps.count, sizeof *steps);
    uint32_t end = 0;
    for (size_t i = 0; i < sampler->devices.count; i++) {
        end += sampler->devices.items[i].count;
        sampler->devices.items[i].first = end;
    }
    for (size_t i = sampler->steps.count; i-- > 0;) {
        const struct device_step *step = &sampler->steps.items[i];
        steps[--sampler->devices.items[step->device].first] = step->sample;
    }
    return steps;
}

/* By step number, a hash of the names of its kernels, in any order. */
static struct map hash_work(const struct capture *capture)
{
    struct map work = {0};
    struct step_finder finder = step_finder_of(capture);
    for (size_t i = 0; i < capture->kernels.count; i++) {
        const struct kernel *kernel = &capture->kernels.items[i];
        uint32_t device =
            kernel->slice != NO_INDEX ? capture_device_of(capture, kernel->slice) : kernel->device;
        const struct step *step = step_on_device(&finder, device, kernel->start_ns);
        if (step) {
            uint64_t name = text_hash((struct text){(const char *)&kernel->name, sizeof(uint32_t)});
            map_put(
                &work, step->step,
                (uint32_t)((map_get_or_put(&work, step->step, 0) + name % NO_INDEX) % NO_INDEX));
        }
    }
    return work;
}

static int order_sums(const void *a, const void *b, const void *context)
{
    (void)context;
    return COMPARE(((const struct step_sum *)a)->number, ((const struct step_sum *)b)->number);
}

/* Ranks wait for each other, so one step is one sample however many ranks ran it. */
static struct step_series job_series(struct sampler *sampler, const struct capture *witness)
{
    size_t count = sampler->sums.count;
    struct step_sample *steps = bulk_new(count, sizeof *steps);
    struct step_parts *parts = bulk_new(count, sizeof *parts);
    struct map work = witness ? hash_work(witness) : (struct map){0};
    sort_items(sampler->sums.items, count, sizeof *sampler->sums.items, order_sums, NULL);
    for (size_t i = 0; i < count; i++) {
        const struct step_sum *sum = &sampler->sums.items[i];
        for (enum step_part part = 0; part < PART_COUNT; part++) {
            parts[i].ns[part] = sum->parts.ns[part] / sum->devices;
        }
        steps[i] = (struct step_sample){parts[i].ns[PART_MEAN_STEP], sum->number,
                                        map_get_or_put(&work, sum->number, 0)};
    }
    map_free(&work);
    return (struct step_series){steps, parts, count};
}

struct run_samples samples_of_run(const struct run *run)
{
    size_t count;
    const struct run_step *rows = store_rows(run->store, &run_step_table, &count);
    struct sampler sampler = {0};
    add_rows(&sampler, rows, count);
    struct run_samples samples = {
        .job = job_series(&sampler, count > 0 ? run_capture(run, rows[0].capture) : NULL),
        .device_steps = group_by_device(&sampler),
        .device_step_count = sampler.steps.count,
        .devices = sampler.devices.items,
        .device_count = sampler.devices.count,
    };
    array_free(&sampler.sums);
    array_free(&sampler.last_numbers);
    array_free(&sampler.steps);
    map_free(&sampler.sum_of);
    map_free(&sampler.device_of);
    return samples;
}

void samples_free(struct run_samples samples)
{
    bulk_free((void *)samples.job.steps);
    bulk_free((void *)samples.job.parts);
    bulk_free((void *)samples.devices);
    bulk_free((void *)samples.device_steps);
}
