/* object.h - a compiled kernel object: an ELF file for the NPU. */
#ifndef NPUSCOPE_ARTIFACT_KERNEL_OBJECT_H
#define NPUSCOPE_ARTIFACT_KERNEL_OBJECT_H

#include "dump.h"
#include "npuscope/base/arena.h"

struct kernel_argument {
    uint16_t kind;
    uint16_t pointer;
    int64_t size_bytes; /* NO_VALUE if it is only known at launch. */
};

/* Unknown numbers are NO_INDEX. */
struct kernel_meta {
    uint32_t kernel_type;
    uint32_t cube_ratio;
    uint32_t vector_ratio;
    uint32_t aiv_type;
    bool is_tik;
    bool has_entry;
    uint64_t function_entry;
    struct kernel_argument *arguments; /* NULL if they are not recorded. */
    size_t argument_count;
};

/* Returns false if a record overruns the section; those before it have been read. */
bool kernel_meta_parse(struct text section, struct arena *arena, struct kernel_meta *meta);
void kernel_meta_write(const struct kernel_meta *meta, struct json_writer *json, const char *key);

/* NULL for an unknown kind. */
const char *kernel_argument_name(const struct kernel_argument *argument);

/* Whether a saved launch lists such an argument among its inputs. */
bool kernel_argument_is_saved(const struct kernel_argument *argument);

struct object_kernel {
    const char *name;
    struct symbol_name split;
    uint64_t offset;
    uint64_t size;
    const struct kernel_meta *meta; /* May be NULL. */
};

struct object {
    struct buffer bytes;
    struct arena arena;
    uint32_t type;
    uint32_t flags;
    bool has_lines;
    bool has_simt;
    bool is_lccl;
    bool is_sanitized;
    struct text argument_sizes; /* The content of those sections; `data` is NULL without one. */
    struct text stack_sizes;
    struct text comment;
    ARRAY(struct object_kernel) kernels;
};

bool object_is_for_npu(struct text head);

/* Fills a zeroed object, which object_free() releases also after a failure. */
MUST_CHECK bool object_load(const struct read_input *input, const char *file,
                            struct store *warnings, struct object *object, struct error *error);
void object_free(struct object *object);

/* Writes members of an open object. */
void object_write(const struct object *object, struct json_writer *json);

#endif
