/* upload_record.h - the catalogue's rows about uploads that come file by file. An upload has the id
 * of its run. */
#ifndef NPUSCOPE_CATALOG_UPLOAD_RECORD_H
#define NPUSCOPE_CATALOG_UPLOAD_RECORD_H

#include "npuscope/base/arena.h"
#include "npuscope/base/array.h"
#include "npuscope/base/spool.h"
#include "npuscope/catalog/catalog.h"

struct upload_record {
    const char *id;
    const char *key; /* May be NULL. */
    int64_t touched_ns;
    int64_t file_count;
    int64_t size_bytes;
};

struct upload_file {
    const char *path;
    struct spool_mark mark; /* What would survive a power cut. */
    int64_t expected_bytes; /* NO_VALUE unless the client has said. */
    const char *sha256;     /* NULL unless the client gave it and it matched. */
    bool is_whole;
};

typedef ARRAY(struct upload_file) upload_file_list;

/* Strings go in `arena`. */
bool upload_record_find(struct catalog *catalog, const char *id, struct arena *arena,
                        struct upload_record *upload);
bool upload_record_find_by_key(struct catalog *catalog, const char *key, struct arena *arena,
                               struct upload_record *upload);

/* The first, by id, after `after_id` that has not been touched since `since_ns`. */
bool upload_record_find_idle(struct catalog *catalog, int64_t since_ns, const char *after_id,
                             struct arena *arena, struct upload_record *upload);

void upload_record_add(struct catalog *catalog, const char *id, const char *key);
void upload_record_remove(struct catalog *catalog, const char *id);

/* If there is none, `*file` is one with nothing in it. */
bool upload_file_find(struct catalog *catalog, const char *id, const char *path,
                      struct arena *arena, struct upload_file *file);
void upload_file_list_all(struct catalog *catalog, const char *id, struct arena *arena,
                          upload_file_list *files);

/* Adds or replaces it, and brings the totals of the upload and its run up to date. */
void upload_file_put(struct catalog *catalog, const char *id, const struct upload_file *file);

#endif
