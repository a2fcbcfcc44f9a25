/* Holds what each analysis needs against what each capture recorded. */
#include "npuscope/health/health.h"
#include "npuscope/model/warning.h"
#include "rows.h"

/* These stand in for a need where no setting would have helped. */
static const struct need only_ascend = {
    .reason = "ascend_only",
    .message = {{"This is read only from Ascend profiles.", "仅适用于昇腾设备的采集。"}},
};
static const struct need clean_stop = {
    .reason = "killed_run",
    .message = {{"The run was killed before the device's records were saved. Stop the profiler "
                 "earlier in the job.",
                 "设备侧记录保存之前，进程就被终止了。请让 profiler 更早结束采集。"}},
};

static struct supply supply_of(const struct run *run, const struct capture *capture)
{
    struct supply supply = {run, capture};
    for (size_t id = 0; id < capture->slices.count; id++) {
        supply.roles |= ROLE_BIT(capture->slices.items[id].role);
    }
    return supply;
}

static void intern_phrase(struct store *store, const struct phrase *phrase,
                          uint32_t ids[LANGUAGE_COUNT])
{
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        ids[language] = store_intern_string(store, phrase->in[language]);
    }
}

static const struct need *first_unmet(const struct offer *offer, const struct supply *supply)
{
    for (size_t i = 0; i < MAX_NEEDS && offer->needs[i]; i++) {
        if (!offer->needs[i]->is_met(supply)) {
            return offer->needs[i];
        }
    }
    return NULL;
}

static void note_supply(struct store *store, const struct offer *offer, const struct supply *supply,
                        struct health_analysis *row)
{
    const struct need *need = first_unmet(offer, supply);
    row->available |= !need;
    if (!need || row->captures_lacking++ > 0) {
        return;
    }
    bool is_gpu = supply->roles & (ROLE_BIT(ROLE_GPU_CALL) | ROLE_BIT(ROLE_GPU_KERNEL));
    if (is_gpu && offer->is_ascend_only) {
        need = &only_ascend;
    } else if (need->is_lost_by_kill &&
               warning_count(supply->capture->store, WARNING_KILLED_RUN) > 0) {
        need = &clean_stop;
    }
    const char *setting = is_gpu && need->gpu_setting ? need->gpu_setting : need->setting;
    row->reason = store_intern_string(store, need->reason);
    intern_phrase(store, &need->message, row->message);
    row->setting = setting ? store_intern_string(store, setting) : 0;
}

void health_check_offers(struct run *run, const struct analysis *const *analyses)
{
    ARRAY(struct supply) supplies = {0};
    for (size_t i = 0; i < run->captures.count; i++) {
        const struct capture *capture = run_capture(run, i);
        if (capture) {
            array_add(&supplies, supply_of(run, capture));
        }
    }
    for (size_t i = 0; run->captures.count > 0 && analyses[i]; i++) {
        for (const struct offer *offer = analyses[i]->offers; offer && offer->name; offer++) {
            struct health_analysis row = {.analysis = store_intern_string(run->store, offer->name)};
            intern_phrase(run->store, &offer->title, row.title);
            for (size_t each = 0; each < supplies.count; each++) {
                note_supply(run->store, offer, &supplies.items[each], &row);
            }
            store_append(run->store, &health_analysis_table, &row);
        }
    }
    array_free(&supplies);
}
