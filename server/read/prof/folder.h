/* folder.h - the files of a PROF_* folder, and what its description files say. */
#ifndef NPUSCOPE_READ_PROF_FOLDER_H
#define NPUSCOPE_READ_PROF_FOLDER_H

#include "clock.h"
#include "npuscope/read/read.h"

enum place {
    PLACE_DESCRIPTION, /* info.json, start_info and the like. */
    PLACE_DATA,
    PLACE_SQLITE,
};

struct prof_file {
    const char *path; /* Below the upload's root. */
    uint32_t device;  /* NO_INDEX on the host. */
    enum place place;
    struct text stem; /* Its name without the device's number and `.slice_<k>`. */
    uint64_t slice;   /* That k. */
    bool is_read;
};

enum core {
    CORE_CUBE,
    CORE_VECTOR,
    CORE_COUNT
};

enum {
    COUNTERS_PER_CORE = 8
};

/* host/ or one device_<N>/. Numbers are NO_VALUE where unknown. */
struct side {
    uint32_t device;         /* NO_INDEX for the host. */
    struct prof_file *files; /* By place, stem and slice. */
    size_t file_count;

    int64_t offset_ns; /* Epoch time minus monotonic time. */
    int64_t begin_ns;  /* Of the collection. */
    int64_t end_ns;
    struct counter_clock clock;

    int64_t nominal_core_hz;
    int64_t core_counts[CORE_COUNT];
    uint32_t counter_events[CORE_COUNT][COUNTERS_PER_CORE]; /* 0 for an unused counter. */
    bool counts_execution;            /* The counters are the set PipelineExecuteUtilization. */
    ARRAY(struct sample) frequencies; /* Of the cores, in MHz: see frequency.h. */
};

struct prof_folder {
    const struct read_input *input;
    ARRAY(struct prof_file) files;
    struct side host; /* It has no files if there is no host/. */
    ARRAY(struct side) devices;

    /* NO_VALUE where unknown. */
    int64_t platform;
    int64_t driver_version;
    int64_t rank;
    int64_t level;
    int64_t cann_version; /* 100 * major + minor. */
    char process_name[128];
    char host_uid[32];
};

/* Lists the files and opens none. */
void folder_list(const struct read_input *input, struct prof_folder *folder);

/* Reads the description files of a listed folder. Warns in `store` of what is damaged. */
void folder_describe(struct prof_folder *folder, struct store *store);

void folder_free(struct prof_folder *folder);

/* The first file with that stem, or NULL. */
struct prof_file *folder_find(const struct side *side, enum place place, const char *stem);

bool folder_side_has(const struct side *side, enum place place);

/* Whether the collector wrote records and was then stopped before it could finish. */
bool folder_is_killed(const struct prof_folder *folder);

/* Where a file is on disk. Release with free(). */
char *folder_disk_path(const struct prof_folder *folder, const struct prof_file *file);

#endif
