/* slice_detail.h - all that is known about one slice. */
#ifndef NPUSCOPE_REPORT_SLICE_DETAIL_H
#define NPUSCOPE_REPORT_SLICE_DETAIL_H

#include "npuscope/model/capture.h"

/* Writes one object: the slice, its args, parents, Python stack, kernel, chain and links. */
void slice_detail_write(const struct capture *capture, uint32_t slice, struct json_writer *json);

#endif
