/* Ascend's clocks and bandwidths are from the vendor's runtime and modelling tools, and for the
 * 910B from real captures. The GPUs' figures are from their data sheets, as the ml-engineering book
 * collects them. */
#include "npuscope/model/peak.h"

#include <fnmatch.h>
#include <math.h>

#include "npuscope/model/chip.h"

#define DOUBTFUL true
#define CLOCK_TOLERANCE 0.012 /* Under half the step between two models. */

const char *const precision_names[PRECISION_COUNT] = {NULL, "fp32", "tf32", "fp16", "int8", "fp8"};

/* Of those with the same cores and clock, the commonest comes first. */
static const struct ascend {
    const char *name;
    uint32_t mhz;
    double memory_gb_per_s;
    bool is_doubtful;
} ascends[] = {
    {"Ascend310P1", 1060, 204.8, DOUBTFUL},
    {"Ascend310P3", 1060, 204.8, DOUBTFUL},
    {"Ascend910A", 1000, 1200, DOUBTFUL},
    {"Ascend910ProA", 1100, 1200, DOUBTFUL},
    {"Ascend910PremiumA", 1220, 1200, DOUBTFUL},
    {"Ascend910B1", 1850, 1800},
    {"Ascend910B2", 1800, 1750},
    {"Ascend910B3", 1800, 1750},
    {"Ascend910B4", 1650, 800},
    {"Ascend910B4-1", 1650, 1750, DOUBTFUL},
    {"Ascend910_9362", 1650, 1750, DOUBTFUL},
    {"Ascend910_9372", 1800, 1750},
    {"Ascend910_9381", 1800, 1750},
    {"Ascend910_9382", 1800, 1750},
    {"Ascend910_9391", 1850, 1750},
    {"Ascend910_9392", 1850, 1750},
    {"Ascend950PR_957b", 1650, 1540},
    {"Ascend950PR_9589", 1650, 1600, DOUBTFUL},
    {"Ascend950DT_9591", 1650, 4000, DOUBTFUL},
};

/* The first match counts: H200 comes before H20. TFLOPS are in the order of enum precision. */
static const struct {
    const char *pattern;
    struct peak peak;
} gpus[] = {
    {"*GB300*", {"GB300", {0, 80, 1250, 2500, 0, 5000}, 8000}},
    {"*GB200*", {"GB200", {0, 80, 1250, 2500, 5000, 5000}, 8000}},
    {"*B300*", {"B300", {0, 80, 1125, 2250, 0, 4500}, 8000}},
    {"*B200*", {"B200", {0, 80, 1125, 2250, 4500, 4500}, 8000}},
    {"*GH200*", {"GH200", {0, 67, 494.5, 989, 1979, 1979}, 4000}},
    {"*H200*", {"H200", {0, 67, 494.5, 989, 1979, 1979}, 4800}},
    {"*H20*", {"H20", {0, 44, 74, 148, 296, 296}, 4000}},
    {"*H100 PCIe*", {"H100 PCIe", {0, 51, 378, 756, 1513, 1513}, 2000}},
    {"*H100*", {"H100 SXM", {0, 67, 494.5, 989, 1979, 1979}, 3350}},
    {"*H800 PCIe*", {"H800 PCIe", {0, 51, 378, 756, 1513, 1513}, 2000}},
    {"*H800*", {"H800 SXM", {0, 67, 494.5, 989, 1979, 1979}, 3350}},
    {"*A100*40GB*", {"A100 40GB", {0, 19.5, 156, 312, 624, 0}, 1555}},
    {"*A100 80GB PCIe*", {"A100 80GB PCIe", {0, 19.5, 156, 312, 624, 0}, 1940}},
    {"*A100*", {"A100 80GB SXM", {0, 19.5, 156, 312, 624, 0}, 2000}},
    {"*A800*", {"A800", {0, 19.5, 156, 312, 624, 0}, 2000}},
    {"*L40S*", {"L40S", {0, 91.6, 183, 362, 733, 733}, 864}},
    {"*V100*", {"V100", {0, 15.7, 0, 125, 0, 0}, 900, .is_doubtful = true}},
    {"*MI355X*", {"MI355X", {0, 157.3, 0, 2500, 5000, 5000}, 8000}},
    {"*MI325X*", {"MI325X", {0, 163.4, 653.7, 1307, 2600, 2610}, 6000}},
    {"*MI300X*", {"MI300X", {0, 163.4, 653.7, 1307, 2600, 2610}, 5300}},
    {"*MI250X*", {"MI250X", {0, 47.9, 0, 191.5, 191.5, 0}, 1640}},
};

double peak_flops_per_cycle(enum precision precision)
{
    static const double flops[PRECISION_COUNT] = {0, 2048, 4096, 8192, 16384, 16384};
    return flops[precision];
}

struct peak peak_of_gpu(const char *device_name)
{
    for (size_t i = 0; device_name && i < COUNT_OF(gpus); i++) {
        if (fnmatch(gpus[i].pattern, device_name, 0) == 0) {
            return gpus[i].peak;
        }
    }
    return (struct peak){0};
}

static struct peak peak_at(const struct ascend *chip, uint32_t mhz)
{
    struct peak peak = {chip->name, .memory_gb_per_s = chip->memory_gb_per_s,
                        soc_find(chip->name)->cube_cores, mhz ? mhz : chip->mhz, chip->is_doubtful};
    for (enum precision precision = 0; precision < PRECISION_COUNT; precision++) {
        peak.tflops[precision] = peak_flops_per_cycle(precision) * peak.cube_cores * peak.mhz / 1e6;
    }
    return peak;
}

struct peak peak_of_soc(const char *name, uint32_t mhz)
{
    for (size_t i = 0; name && i < COUNT_OF(ascends); i++) {
        if (strcmp(ascends[i].name, name) == 0) {
            return peak_at(&ascends[i], mhz);
        }
    }
    return (struct peak){0};
}

bool peak_has_cores(uint32_t cube_cores)
{
    for (size_t i = 0; i < COUNT_OF(ascends); i++) {
        if (soc_find(ascends[i].name)->cube_cores == cube_cores) {
            return true;
        }
    }
    return false;
}

struct peak peak_of_cores(uint32_t cube_cores, uint32_t mhz, double least_gb_per_s)
{
    struct peak first = {0};
    for (const struct ascend *chip = ascends; chip < ascends + COUNT_OF(ascends); chip++) {
        if (soc_find(chip->name)->cube_cores == cube_cores &&
            fabs((double)mhz / chip->mhz - 1) <= CLOCK_TOLERANCE) {
            if (chip->memory_gb_per_s >= least_gb_per_s) {
                return peak_at(chip, mhz);
            }
            first = first.name ? first : peak_at(chip, mhz);
        }
    }
    return first;
}
