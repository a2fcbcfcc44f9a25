/* communication.c - gives every communication operator its row. Figures come from its tasks, else
 * from the vendor's results, which a reader has stored, else from its own start and duration. */
#include <ctype.h>
#include <strings.h>

#include "capture_queries.h"
#include "npuscope/analysis/analysis.h"
#include "npuscope/analysis/steps.h"
#include "tasks.h"

static void add_unmeasured_operators(struct capture *capture)
{
    struct communication known = communication_of(capture);
    bool *has_row = bulk_new(capture->collectives.count, sizeof *has_row);
    for (size_t i = 0; i < known.operator_count; i++) {
        has_row[known.operators[i].collective] = true;
    }
    for (uint32_t i = 0; i < capture->collectives.count; i++) {
        const struct collective *collective = &capture->collectives.items[i];
        if (!has_row[i] && collective_has_times(collective)) {
            struct communication_operator op = communication_operator_unknown();
            op.collective = i;
            op.start_us = communication_microseconds(collective->start_ns);
            op.times.elapse_ms = collective_elapse_ms(collective);
            store_append(capture->store, &communication_operator_table, &op);
        }
    }
    bulk_free(has_row);
}

static bool starts_with_any_case(const char *name, const char *prefix)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0;
}

/* The vendor takes the word that starts earliest, so a reduceScatter is a `reduce`. */
static uint32_t family_of(struct store *store, uint32_t name_id)
{
    static const char *const words[] = {"send",      "reduce",       "invalid",   "broadcast",
                                        "allreduce", "receive",      "allgather", "scatter",
                                        "alltoall",  "batchsendrecv"};
    const char *name = store_string(store, name_id);
    for (const char *at = name; *at; at++) {
        int letter = tolower((unsigned char)*at);
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (letter == words[i][0] && starts_with_any_case(at, words[i])) {
                return store_intern_string(store, words[i]);
            }
        }
    }
    const char *end = strstr(name, "__");
    return end ? store_intern(store, (struct text){name, (size_t)(end - name)}) : name_id;
}

static uint32_t group_key_of(struct store *store, const struct collective *collective)
{
    if (collective->group_hash || collective->is_nccl) {
        return collective->group_hash ? collective->group_hash : collective->group;
    }
    return collective_hash_digits(store, collective->name);
}

static void describe(struct capture *capture, struct communication_operator *op)
{
    const struct collective *collective = &capture->collectives.items[op->collective];
    bool has_times = collective_has_times(collective);
    op->start_ns = has_times ? collective->start_ns : op->start_ns;
    op->duration_ns =
        has_times ? collective->duration_ns : communication_millionths(op->times.elapse_ms);
    op->size_bytes = collective_size_bytes(capture->store, collective);
    op->device = collective->slice != NO_INDEX ? capture_device_of(capture, collective->slice)
                                               : device_or_default(capture, collective->device);
    op->name = collective->name;
    op->group_hash = group_key_of(capture->store, collective);
    op->family = family_of(capture->store, op->name);
    op->type = operator_type_of(capture->store, collective);

    const char *name = capture_string(capture, op->name);
    op->is_filed_p2p = collective->is_nccl ? operator_type_is_p2p(op->type)
                                           : starts_with_any_case(name, "hcom_send") ||
                                                 starts_with_any_case(name, "hcom_receive") ||
                                                 starts_with_any_case(name, "hcom_batchsendrecv");
}

/* The first step whose device range holds the start, its end included. A lone step takes all. */
static void assign_step(const struct capture *capture, const struct step_finder *finder,
                        struct communication_operator *op)
{
    const struct step *steps = finder->steps;
    op->is_in_step = true;
    if (finder->step_count > 0 && steps[0].is_iteration) {
        const struct step *step = step_on_device(finder, op->device, op->start_ns);
        op->step = step ? step->step : NO_INDEX;
        op->marked_step = NO_INDEX;
        return;
    }
    if (finder->step_count == 0 || steps[0].origin != STEP_FROM_TIMELINE ||
        op->start_ns == NO_VALUE) {
        op->step = capture->collectives.items[op->collective].step;
        op->step = op->step == NO_INDEX && finder->step_count == 1 ? steps[0].step : op->step;
    } else if (steps[0].step == steps[finder->step_count - 1].step) {
        op->step = steps[0].step;
    } else {
        const struct step *step = step_on_device(finder, op->device, op->start_ns);
        const struct step *ending = step_on_device(finder, op->device, op->start_ns - 1);
        step = ending && (!step || ending < step) ? ending : step;
        op->step = step ? step->step : NO_INDEX;
        op->is_in_step = step != NULL;
    }
    op->marked_step = op->step;
}

void communication_analyse(struct capture *capture, const struct analysis_settings *settings)
{
    (void)settings;
    adopt_rows(capture, &vendor_operator_table, &communication_operator_table);
    adopt_rows(capture, &vendor_channel_table, &communication_channel_table);
    adopt_rows(capture, &vendor_size_table, &communication_size_table);
    adopt_rows(capture, &vendor_link_table, &communication_link_table);
    measure_operators(capture);
    add_unmeasured_operators(capture);

    struct step_finder finder = step_finder_of(capture);
    size_t count;
    struct communication_operator *operators =
        store_edit_rows(capture->store, &communication_operator_table, &count);
    for (size_t i = 0; i < count; i++) {
        describe(capture, &operators[i]);
        assign_step(capture, &finder, &operators[i]);
    }
    totals_store(capture);
}
