/* uploads.h - a run that comes file by file, each in any number of pieces, from any number of
 * clients. An upload has its run's id, and stays open until it is dropped or expires. */
#ifndef NPUSCOPE_JOBS_UPLOADS_H
#define NPUSCOPE_JOBS_UPLOADS_H

#include "npuscope/catalog/upload_record.h"
#include "npuscope/jobs/service.h"

/* This and 32 hex digits are a key that a client made up to resume by. No other sends to it. */
#define UPLOAD_OWN_KEY_PREFIX "push-"

/* Makes a run in the state `receiving`, unless an open upload has this `key`, which may be NULL. */
MUST_CHECK bool uploads_open(struct service *service, const char *key,
                             const struct run_draft *draft, char id[RUN_ID_SIZE], bool *is_new,
                             struct error *error);

/* Strings go in `arena`. `files` may be NULL. */
MUST_CHECK bool uploads_find(struct service *service, const char *id, struct arena *arena,
                             struct upload_record *upload, upload_file_list *files,
                             struct error *error);

/* Adds the whole files to the run and starts a build. Unless `allows_partial`, it fails with
 * `upload_incomplete` while any file is not whole. */
MUST_CHECK bool uploads_complete(struct service *service, const char *id, bool allows_partial,
                                 struct error *error);

/* Drops the files that no completion has taken, and the run too if there never was one. */
MUST_CHECK bool uploads_drop(struct service *service, const char *id, struct error *error);

/* What a client says of the bytes that it is about to send. */
struct piece_header {
    const char *path;
    int64_t offset;        /* 0 starts the file anew; any other must be its size so far. */
    int64_t claimed_bytes; /* Of this piece. May be NO_VALUE. */
    /* Of the whole file. If it has never been given, the file is whole after each piece. */
    int64_t file_bytes;
    const char *sha256; /* Checked if this piece makes the file whole. May be NULL. */
    /* A file that is whole stays as it is: only an empty piece at its end, with its hash, passes.
     */
    bool keeps_whole;
};

struct piece;

/* Fails with `bad_path`, `path_conflict`, `offset_mismatch`, `file_busy`, or for a limit. */
MUST_CHECK bool piece_begin(struct service *service, const char *id,
                            const struct piece_header *header, struct piece **piece,
                            struct error *error);
MUST_CHECK bool piece_write(struct piece *piece, struct text bytes, struct error *error);

/* `*file` lasts as long as the piece. After `hash_mismatch` the file is empty again. */
MUST_CHECK bool piece_commit(struct piece *piece, struct upload_file *file, struct error *error);

/* Of a piece that was cut off, what had arrived is kept, so that only the rest need be sent. */
void piece_free(struct piece *piece);

#endif
