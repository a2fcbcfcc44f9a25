/* settings.h - what a user can change about the analysis of a run. A member's name is the
 * setting's; settings.c has the description, default and bounds of each. */
#ifndef NPUSCOPE_ANALYSIS_SETTINGS_H
#define NPUSCOPE_ANALYSIS_SETTINGS_H

#include "npuscope/base/error.h"
#include "npuscope/base/json_writer.h"

struct analysis_settings {
    char step_pattern[256]; /* Slices whose name matches it mark the steps. Empty: ProfilerStep. */
    char soc[64];           /* The chip, where the capture does not say. */

    /* 0 takes the chip's: read them through analysis_settings_nominal_gb_per_s(). */
    double nominal_rdma_gb_per_s;
    double nominal_hccs_gb_per_s;
    double nominal_pcie_gb_per_s;
    double nominal_sio_gb_per_s;

    /* 0 takes the chip's. */
    double peak_tflops;
    double memory_gb_per_s;

    /* Which findings are worth reporting. */
    double min_impact_ratio;

    /* Across ranks. */
    int64_t min_clock_offset_ns;
    double wait_ratio;
    double synchronization_ratio;
    double slow_link_ratio;
    double uneven_rank_ratio;
    double uneven_bandwidth_ratio;
    int64_t retransmission_ns;
    double outlier_deviations;

    /* The communication of one rank. */
    double exposed_communication_ratio;
    double dominant_channel_factor;
    double low_utilization_ratio;
    double large_packet_ratio;
    double small_collective_ratio;
    int64_t small_sdma_bytes;
    int64_t small_rdma_bytes;
    double unaligned_low_ratio;
    double unaligned_high_ratio;
    double contention_gb_per_s;

    /* Its host and device. */
    double idle_ratio;
    double frequency_drop_ratio;
    double memory_growth_ratio;

    /* Operation graphs. */
    int64_t ticks_per_us; /* 0 infers it. */
};

struct analysis_settings analysis_settings_default(void);

/* The defaults, but for those that bear on the store of one capture or artifact. Reading gets no
 * others, so that a store can be kept when only others change. Equal ones have equal bytes. */
void analysis_settings_for_reading(const struct analysis_settings *all,
                                   struct analysis_settings *own);

/* Sets one by name from its text. Fails with `bad_setting`, naming what is allowed. */
MUST_CHECK bool analysis_settings_set(struct analysis_settings *settings, const char *name,
                                      const char *value, struct error *error);

/* Writes every setting as an item of an open array: `name`, `type`, `default`, `minimum`,
 * `maximum` and `description`. Returns how many. */
size_t analysis_settings_describe(struct json_writer *json);

/* The speed of one link of `channel` (RDMA, HCCS, PCIE or SIO): the setting, else that of `chip`,
 * else that of the `soc` setting. NAN if it is not known. `chip` may be NULL. */
double analysis_settings_nominal_gb_per_s(const struct analysis_settings *settings,
                                          const char *chip, const char *channel);

#endif
