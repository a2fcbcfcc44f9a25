/* frequency.h - the clock rate of a device's cores over time. */
#ifndef NPUSCOPE_READ_PROF_FREQUENCY_H
#define NPUSCOPE_READ_PROF_FREQUENCY_H

#include "folder.h"

/* `count` is a value of the device's counter. Samples may come in any order. */
void frequency_add(struct side *device, uint64_t count, double mhz);

/* Sorts the samples and adds the counter `AI Core Freq`, unless there are none. */
void frequency_emit(struct side *device, struct capture *capture);

/* After that: the rate at an instant, which is the nominal one before any sample, else NAN. */
double frequency_at(const struct side *device, int64_t time_ns);

#endif
