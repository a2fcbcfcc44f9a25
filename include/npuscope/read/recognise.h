/* recognise.h - tells what an uploaded file is. */
#ifndef NPUSCOPE_READ_RECOGNISE_H
#define NPUSCOPE_READ_RECOGNISE_H

#include "npuscope/model/input_file.h"
#include "npuscope/read/read.h"

#define FRAMEWORK_OUTPUT_FOLDER "ASCEND_PROFILER_OUTPUT"
#define FRAMEWORK_RAW_FOLDER "FRAMEWORK"
#define MSPROF_OUTPUT_FOLDER "mindstudio_profiler_output"

/* A name that the vendor's tools give decides, so that a damaged file is reported as what it was
 * meant to be. Any other goes by content. `input` gives the root and the scratch folder. */
enum file_kind recognise_file(const struct read_input *input, const char *file);

/* Opens nothing: FILE_UNKNOWN unless the name decides. */
enum file_kind recognise_name(const char *name);

/* Whether a folder's name is `host` or `device_<N>`. */
bool recognise_msprof_part(struct text name);

/* What msprof puts in the name of an export: <stem>[_slice_<part>][_<time>].<extension>, or in
 * 2023 <stem>_<device>_<model>_<iteration>.<extension>. */
struct export_name {
    struct text stem;
    int64_t time;    /* YYYYMMDDhhmmss, or 0. */
    uint32_t part;   /* NO_INDEX unless it is a slice. */
    uint32_t device; /* NO_INDEX unless it is the 2023 form. */
};

struct export_name recognise_export_name(const char *path);

#endif
