/* Holds what each analysis needs against what each capture recorded. */
#include "advice.h"
#include "device.h"
#include "npuscope/analysis/steps.h"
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

static const struct need known_device = {
    .reason = "unknown_device",
    .message = {{"The trace is not from a device or profiler whose work can be analysed.",
                 "该 trace 并非来自可分析的设备或 profiler。"}},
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

static bool is_gpu(const struct supply *supply)
{
    return supply->roles & (ROLE_BIT(ROLE_GPU_CALL) | ROLE_BIT(ROLE_GPU_KERNEL));
}

static const struct need *true_lack(const struct offer *offer, const struct need *need,
                                    const struct supply *supply)
{
    const struct capture *capture = supply->capture;
    if (need->is_of_run) {
        return need;
    }
    if (device_is_unknown(capture)) {
        return &known_device;
    }
    if (is_gpu(supply) && offer->is_ascend_only) {
        return &only_ascend;
    }
    if (need->is_lost_by_kill && warning_count(capture->store, WARNING_KILLED_RUN) > 0) {
        return &clean_stop;
    }
    /* Totals alone show nothing of what else was recorded. */
    bool has_only_totals = !need_timeline.is_met(supply) && !supply_has_rows(supply, &step_table);
    return has_only_totals ? &need_timeline : need;
}

static void note_supply(struct store *store, const struct offer *offer, const struct supply *supply,
                        struct health_analysis *row)
{
    const struct need *need = first_unmet(offer, supply);
    row->available |= !need;
    if (!need || row->captures_lacking++ > 0) {
        return;
    }
    need = true_lack(offer, need, supply);
    const char *setting = is_gpu(supply) && need->gpu_setting ? need->gpu_setting : need->setting;
    struct buffer advice = {0};
    if (setting) {
        advice_add_missing(supply, setting, &advice);
    }
    row->reason = store_intern_string(store, need->reason);
    static const struct phrase was_on = {
        {" The profiler's setting for this was on.", "相应的 profiler 设置已开启。"}};
    for (size_t i = 0; i < LANGUAGE_COUNT; i++) {
        row->message[i] = store_intern_format(store, "%s%s", need->message.in[i],
                                              setting && advice.size == 0 ? was_on.in[i] : "");
    }
    row->setting = store_intern(store, buffer_text(&advice));
    buffer_free(&advice);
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
            if (offer->applies && !offer->applies(run)) {
                continue;
            }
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
