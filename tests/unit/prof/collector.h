/* collector.h - writes a synthetic PROF folder, as msprof would, and reads it back.
 *
 * Times are nanoseconds after the collection began, in multiples of 20: the host's counter runs at
 * 100 MHz and the device's at 50 MHz. Each test is a process, so there is one folder. */
#ifndef NPUSCOPE_TESTS_COLLECTOR_H
#define NPUSCOPE_TESTS_COLLECTOR_H

#include <stdio.h>

#include "npuscope/base/buffer.h"
#include "npuscope/model/warning.h"
#include "npuscope/read/prof.h"
#include "support/scratch.h"

#define BEGIN_NS INT64_C(1800000000000000000)
#define MONOTONIC_NS INT64_C(7000000000)

#define CALLS "host/data/aging.api_event.data.slice_0"
#define LAUNCHES "host/data/aging.compact.task_track.slice_0"
#define TASK_LOG "device_0/data/stars_soc.data.0.slice_0"

enum {
    ACL = 20000,
    MODEL = 15000,
    NODE = 10000,
    COMMUNICATION = 5500,
    RUNTIME = 5000,
    THREAD = 77
};

/* Writes the description files of a 910B at level 1, with 20 cube and 40 vector cores. */
void collector_start(void);

/* The content of a file, which is made on first use. */
struct buffer *collector_file(const char *path);
void collector_remove(const char *path);
size_t collector_file_count(void);
struct buffer *collector_file_at(size_t index);

/* Each adds the text to a dictionary, and returns the number that stands for it. */
uint64_t hash_of(const char *text);
uint32_t type_of(unsigned level, const char *name);

uint64_t host_count(int64_t ns);
uint64_t device_count(int64_t ns);

/* Writes a little-endian field. */
void put(uint8_t *record, size_t offset, size_t size, uint64_t value);

/* Each appends a record and returns it, for the caller to fill further at once. */
uint8_t *add_record(const char *path, size_t size);
uint8_t *add_host_record(const char *stem, size_t size, unsigned level, int64_t ns);
uint8_t *add_call(unsigned level, const char *name, const char *item, int64_t from, int64_t to);
uint8_t *add_launch(const char *type, int64_t ns, unsigned stream, unsigned task);
uint8_t *add_log(unsigned kind, int64_t ns, unsigned stream, unsigned task);

void add_run(unsigned stream, unsigned task, int64_t from, int64_t to);
void add_sub_run(unsigned stream, unsigned task, unsigned context, int64_t from, int64_t to);

/* A node call from `ns` to `ns` + 100 that launches one KERNEL_AICORE task. */
void add_kernel_launch(const char *name, int64_t ns, unsigned stream, unsigned task);

/* Writes the files. Valid until the next call. */
const struct read_input *collector_finish(void);

/* Writes the files and reads them, details included. The capture lasts until the next call. */
struct capture *collector_read(void);

/* The capture's slices with a role, as "name start+duration<call" joined by ", ". The call, given
 * by its start, is the one with the same key, for what ran on the device. */
const char *describe(const struct capture *capture, enum role role);

/* The args of the first slice with that name. */
const char *args_of(const struct capture *capture, const char *name);

#endif
