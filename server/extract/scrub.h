/* scrub.h - takes out of a capture's texts whatever could name a person, a machine or a file.
 *
 * A text stays only if a rule for its kind lets it. Any other becomes a numbered stand-in, the same
 * for all ranks, so that what was equal stays equal. A NULL scrub keeps everything. */
#ifndef NPUSCOPE_EXTRACT_SCRUB_H
#define NPUSCOPE_EXTRACT_SCRUB_H

#include "npuscope/base/json_tree.h"
#include "npuscope/model/capture.h"

enum text_kind {
    TEXT_LABEL,    /* Anyone may have written it: each word must be a known one. */
    TEXT_CODE,     /* A compiler or runtime wrote it: a kernel's name, a shape, a type. */
    TEXT_OPERATOR, /* An operator of a known library, else a label. */
    TEXT_FRAME,    /* file.py(12): function */
    TEXT_STACK,    /* Frames. */
    TEXT_GROUP,    /* HCCL's identifier, which can hold an address. It becomes its hash. */
    TEXT_TRACK,    /* A label, or the name of a group's track. */
    TEXT_PRIVATE   /* It never stays. */
};

struct scrub *scrub_new(void);
void scrub_free(struct scrub *scrub);

/* Notes the names of users and hosts in a capture, which then stay in no text of any kind. Call it
 * for every capture first. `path` is the capture's. */
void scrub_learn(struct scrub *scrub, const struct capture *capture, const char *path);

enum text_kind scrub_kind_of(enum role role);

/* A text that was replaced ends with a NUL, and lasts as long as the scrub. */
struct text scrub_text(struct scrub *scrub, enum text_kind kind, struct text text);

/* Writes an object with only the keys that may stay, at any depth; nothing for an empty text. */
void scrub_write_json(struct scrub *scrub, struct json_writer *json, const char *key,
                      struct text object);

#endif
