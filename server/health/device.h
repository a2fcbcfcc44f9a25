/* device.h - tells a trace of an unknown device from one that recorded only the host. */
#ifndef NPUSCOPE_HEALTH_DEVICE_H
#define NPUSCOPE_HEALTH_DEVICE_H

#include "npuscope/model/capture.h"

/* Of a finished capture. O(names on each track). */
bool device_is_unknown(const struct capture *capture);

#endif
