/* deflate64.h - the entries of a zip that libarchive lists but cannot read. Windows Explorer packs
 * large files with this method. Opening reads the zip's directory once more. */
#ifndef NPUSCOPE_JOBS_DEFLATE64_H
#define NPUSCOPE_JOBS_DEFLATE64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct deflate64;

/* One that is no whole zip has no entries. */
struct deflate64 *deflate64_open(const char *path);
void deflate64_close(struct deflate64 *zip);

/* Goes to the start of an entry, given its name and size as libarchive has them. */
bool deflate64_find(struct deflate64 *zip, const char *name, int64_t size_bytes);

/* Reads exactly `size` bytes. False if they are corrupt, or are the last and the checksum fails. */
bool deflate64_read(struct deflate64 *zip, void *data, size_t size);

#endif
