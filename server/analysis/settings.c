/* One table gives each setting's name, type, default, bounds and meaning. The thresholds on
 * communication start at the values of the vendor's advisor, so that results can be compared. */
#include "npuscope/analysis/settings.h"

#include <math.h>
#include <stdio.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"
#include "npuscope/model/chip.h"

enum setting_type {
    SETTING_TEXT,
    SETTING_INTEGER,
    SETTING_REAL
};

static const char *const type_names[] = {"string", "integer", "number"};

struct setting {
    const char *name;
    size_t offset;
    enum setting_type type;
    double initial;
    double minimum;
    double maximum; /* For text, its size in bytes. */
    const char *description;
};

#define SETTING(member, ...)                                                                       \
    {                                                                                              \
        .name = #member, offsetof(struct analysis_settings, member), __VA_ARGS__                   \
    }
#define TEXT(member, description)                                                                  \
    SETTING(member, SETTING_TEXT, 0, 0, sizeof((struct analysis_settings *)0)->member - 1,         \
            description)
#define RATIO(member, initial, description)                                                        \
    SETTING(member, SETTING_REAL, initial, 0, 1, description)
#define SPEED(member, initial, description)                                                        \
    SETTING(member, SETTING_REAL, initial, 0, 1e6, description)
#define AMOUNT(member, initial, description)                                                       \
    SETTING(member, SETTING_INTEGER, initial, 1, 1e15, description)

static const struct setting all_settings[] = {
    TEXT(step_pattern, "Host slices or mstx ranges whose name matches this pattern mark the steps. "
                       "Empty uses ProfilerStep."),
    TEXT(soc, "The chip, such as Ascend910B3, for captures that do not name theirs."),
    SPEED(peak_tflops, 0, "The dense fp16 peak of one device. 0 takes the chip's."),
    SPEED(memory_gb_per_s, 0, "The memory bandwidth of one device. 0 takes the chip's."),
    SPEED(nominal_rdma_gb_per_s, 0, "The speed of one RDMA link. 0 takes the chip's."),
    SPEED(nominal_hccs_gb_per_s, 0, "The speed of one HCCS link. 0 takes the chip's."),
    SPEED(nominal_pcie_gb_per_s, 0, "The speed of one PCIe link. 0 takes the chip's."),
    SPEED(nominal_sio_gb_per_s, 0, "The speed of one SIO link. 0 takes the chip's."),
    RATIO(min_impact_ratio, 0.01,
          "Advice that could recover less than this share of the profiled time is left out."),
    AMOUNT(min_clock_offset_ns, 50e3, "Smaller offsets between hosts' clocks are not applied."),
    RATIO(wait_ratio, 0.2, "A rank waits too much above this share of waiting plus transfer."),
    RATIO(synchronization_ratio, 0.2,
          "Above this share, waiting before the first transfer points to a late rank, not a link."),
    RATIO(slow_link_ratio, 0.8,
          "A link is slow at or below this share of the bandwidth of the links of its type."),
    RATIO(uneven_rank_ratio, 0.05,
          "Ranks of one pipeline stage are uneven when their times differ by this share."),
    RATIO(uneven_bandwidth_ratio, 0.05,
          "Ranks are uneven when their bandwidths on one channel differ by this share."),
    AMOUNT(retransmission_ns, 4e9, "An RDMA transfer longer than this was probably sent again."),
    SETTING(outlier_deviations, SETTING_REAL, 3, 0, 100,
            "A time is an outlier this many standard deviations from the mean of its kind."),
    RATIO(exposed_communication_ratio, 0.15,
          "Communication that no computing hides is reported above this share of the time."),
    SETTING(dominant_channel_factor, SETTING_REAL, 4, 1, 1e6,
            "When SDMA or RDMA takes this many times the other, only its bandwidth is judged."),
    RATIO(low_utilization_ratio, 0.8, "A channel is slow below this share of its nominal speed."),
    RATIO(large_packet_ratio, 0.8,
          "Below this share of large packets, a slow channel is put down to packet size."),
    RATIO(small_collective_ratio, 0.2, "Small collectives are reported above this share of all."),
    AMOUNT(small_sdma_bytes, 16e6, "A collective that moves less than this by SDMA is small."),
    AMOUNT(small_rdma_bytes, 1e6, "A collective that moves less than this by RDMA is small."),
    RATIO(unaligned_low_ratio, 0.2,
          "Unaligned copies have low severity below this share of the time of copies."),
    RATIO(unaligned_high_ratio, 0.7,
          "Unaligned copies have high severity from this share of the time of copies."),
    SPEED(contention_gb_per_s, 14.4,
          "SDMA slower than this beside a matrix multiplication competes with it for memory."),
    RATIO(idle_ratio, 0.05,
          "A cause of device idle time is reported above this share of the time."),
    RATIO(frequency_drop_ratio, 0.05,
          "The AI Core frequency has dropped when it is this share below the run's highest."),
    RATIO(memory_growth_ratio, 0.005,
          "Memory that grows in every step is reported from this share of the peak per step."),
    SETTING(ticks_per_us, SETTING_INTEGER, 0, 0, 1e6,
            "Ticks per microsecond in the task times of a PyPTO run. 0 infers it."),
};

static void set_number(struct analysis_settings *settings, const struct setting *setting,
                       double value)
{
    void *member = (char *)settings + setting->offset;
    if (setting->type == SETTING_INTEGER) {
        *(int64_t *)member = (int64_t)value;
    } else if (setting->type == SETTING_REAL) {
        *(double *)member = value;
    }
}

struct analysis_settings analysis_settings_default(void)
{
    struct analysis_settings settings = {0};
    for (size_t i = 0; i < COUNT_OF(all_settings); i++) {
        set_number(&settings, &all_settings[i], all_settings[i].initial);
    }
    return settings;
}

static bool parse_text(struct analysis_settings *settings, const struct setting *setting,
                       struct text value, struct error *error)
{
    if ((double)value.size > setting->maximum || !text_is_utf8(value)) {
        return FAIL(error, "bad_setting", "%s must be UTF-8 text of at most %.0f bytes",
                    setting->name, setting->maximum);
    }
    snprintf((char *)settings + setting->offset, value.size + 1, "%.*s", TEXT_ARGS(value));
    return true;
}

static bool parse_number(struct analysis_settings *settings, const struct setting *setting,
                         struct text value, struct error *error)
{
    double number;
    bool is_whole = setting->type == SETTING_INTEGER;
    if (!number_parse_real(text_trim(value), &number) || number < setting->minimum ||
        number > setting->maximum || (is_whole && number != floor(number))) {
        return FAIL(error, "bad_setting", "%s must be a %snumber from %.0f to %.0f, not \"%.*s\"",
                    setting->name, is_whole ? "whole " : "", setting->minimum, setting->maximum,
                    TEXT_ARGS(value));
    }
    set_number(settings, setting, number);
    return true;
}

bool analysis_settings_set(struct analysis_settings *settings, const char *name, const char *value,
                           struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(all_settings); i++) {
        const struct setting *setting = &all_settings[i];
        if (strcmp(setting->name, name) == 0) {
            return setting->type == SETTING_TEXT
                       ? parse_text(settings, setting, text_of(value), error)
                       : parse_number(settings, setting, text_of(value), error);
        }
    }
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(all_settings); i++) {
        buffer_format(&names, "%s%s", i ? ", " : "", all_settings[i].name);
    }
    error_set(error, "bad_setting", "there is no setting \"%.64s\"; the settings are %s", name,
              buffer_string(&names));
    buffer_free(&names);
    return false;
}

static void write_value(const struct analysis_settings *settings, const struct setting *setting,
                        struct json_writer *json, const char *key)
{
    const void *member = (const char *)settings + setting->offset;
    if (setting->type == SETTING_TEXT) {
        json_write_string(json, key, member);
    } else if (setting->type == SETTING_INTEGER) {
        json_write_integer(json, key, *(const int64_t *)member);
    } else {
        json_write_real(json, key, *(const double *)member);
    }
}

size_t analysis_settings_describe(struct json_writer *json)
{
    struct analysis_settings defaults = analysis_settings_default();
    for (size_t i = 0; i < COUNT_OF(all_settings); i++) {
        const struct setting *setting = &all_settings[i];
        bool is_text = setting->type == SETTING_TEXT;
        json_open_object(json, NULL);
        json_write_string(json, "name", setting->name);
        json_write_string(json, "type", type_names[setting->type]);
        write_value(&defaults, setting, json, "default");
        json_write_integer(json, "minimum", is_text ? NO_VALUE : (int64_t)setting->minimum);
        json_write_integer(json, "maximum", is_text ? NO_VALUE : (int64_t)setting->maximum);
        json_write_string(json, "description", setting->description);
        json_close_object(json);
    }
    return COUNT_OF(all_settings);
}

double analysis_settings_nominal_gb_per_s(const struct analysis_settings *settings,
                                          const char *chip, const char *channel)
{
    static const char *const channels[CHIP_LINK_COUNT] = {
        [CHIP_RDMA] = "RDMA", [CHIP_HCCS] = "HCCS", [CHIP_PCIE] = "PCIE", [CHIP_SIO] = "SIO"};
    const double chosen[CHIP_LINK_COUNT] = {[CHIP_RDMA] = settings->nominal_rdma_gb_per_s,
                                            [CHIP_HCCS] = settings->nominal_hccs_gb_per_s,
                                            [CHIP_PCIE] = settings->nominal_pcie_gb_per_s,
                                            [CHIP_SIO] = settings->nominal_sio_gb_per_s};
    const struct chip_family *family = chip_family_named(chip && *chip ? chip : settings->soc);
    for (enum chip_link link = 0; link < CHIP_LINK_COUNT; link++) {
        if (text_is_any_case(text_of(channel), channels[link])) {
            return chosen[link] > 0 ? chosen[link] : family ? family->link_gb_per_s[link] : NAN;
        }
    }
    return NAN;
}

void analysis_settings_for_reading(const struct analysis_settings *all,
                                   struct analysis_settings *own)
{
    *own = analysis_settings_default();
    snprintf(own->step_pattern, sizeof own->step_pattern, "%s", all->step_pattern);
    snprintf(own->soc, sizeof own->soc, "%s", all->soc);
    own->peak_tflops = all->peak_tflops;
    own->memory_gb_per_s = all->memory_gb_per_s;
    own->retransmission_ns = all->retransmission_ns;
    own->ticks_per_us = all->ticks_per_us;
}
