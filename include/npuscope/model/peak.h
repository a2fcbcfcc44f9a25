/* peak.h - how fast each chip can multiply and move data, for one device. Pure. */
#ifndef NPUSCOPE_MODEL_PEAK_H
#define NPUSCOPE_MODEL_PEAK_H

#include <stdbool.h>
#include <stdint.h>

/* What a matrix unit computes in. */
enum precision {
    PRECISION_UNKNOWN,
    PRECISION_FP32,
    PRECISION_TF32, /* HF32 on Ascend. */
    PRECISION_FP16, /* Or bf16. */
    PRECISION_INT8,
    PRECISION_FP8,
    PRECISION_COUNT
};

extern const char *const precision_names[PRECISION_COUNT];

/* Dense figures; 0 where there is none. */
struct peak {
    const char *name; /* NULL for no chip. */
    double tflops[PRECISION_COUNT];
    double memory_gb_per_s;
    uint32_t cube_cores; /* This and the next are of Ascend. */
    uint32_t mhz;
    bool is_doubtful; /* Its sources disagree, or a figure could not be looked up. */
};

/* From a device's name in a trace. */
struct peak peak_of_gpu(const char *device_name);

/* By its exact name. `mhz` is the clock that a capture shows, or 0 for the usual one. */
struct peak peak_of_soc(const char *name, uint32_t mhz);

/* Whether any chip has that many. */
bool peak_has_cores(uint32_t cube_cores);

/* The commonest chip with those cores and about that clock, whose memory is at least that fast. */
struct peak peak_of_cores(uint32_t cube_cores, uint32_t mhz, double least_gb_per_s);

/* Of one cube core. */
double peak_flops_per_cycle(enum precision precision);

#endif
