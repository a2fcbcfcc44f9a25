/* The section .ascend.meta.<symbol>: records of a 16-bit type, a 16-bit length and a value, all
 * little endian but for the list of arguments. */
#include <stdio.h>

#include "bytes.h"
#include "object.h"

enum record_type {
    RECORD_KERNEL_TYPE = 1,
    RECORD_RATIO = 3,
    RECORD_ARGUMENTS = 4,
    RECORD_TIK = 6,
    RECORD_AIV_TYPE = 12,
    RECORD_ENTRY = 14
};

enum {
    HEADER_BYTES = 4,
    WORD_BYTES = 8,
    ARGUMENT_MC2_CONTEXT = 6
};

static const struct {
    const char *name;
    bool is_saved;
} argument_kinds[] = {
    [1] = {"general", true},   [2] = {"input", true}, [3] = {"output", true},
    [4] = {"workspace", true}, [5] = {"log"},         [6] = {"mc2_ctx", true},
    [7] = {"tiling"},          [8] = {"l1"},          [9] = {"l2"},
    [10] = {"overflow"},       [11] = {"ffts"},       [12] = {"shape", true},
};

const char *kernel_argument_name(const struct kernel_argument *argument)
{
    return argument->kind < COUNT_OF(argument_kinds) ? argument_kinds[argument->kind].name : NULL;
}

bool kernel_argument_is_saved(const struct kernel_argument *argument)
{
    return !kernel_argument_name(argument) || argument_kinds[argument->kind].is_saved;
}

static bool parse_arguments(struct text rest, struct arena *arena, struct kernel_meta *meta)
{
    size_t most = rest.size / (HEADER_BYTES + WORD_BYTES);
    meta->arguments = arena_new(arena, most + 1, sizeof *meta->arguments);
    meta->argument_count = 0;
    while (rest.size >= HEADER_BYTES) {
        size_t words = bytes_big_endian(rest.data + 2, 2);
        rest = text_skip(rest, HEADER_BYTES);
        if (words * WORD_BYTES > rest.size) {
            return false;
        }
        if (words > 0) {
            uint64_t first = bytes_big_endian(rest.data, WORD_BYTES);
            uint64_t size =
                words > 1 ? bytes_big_endian(rest.data + WORD_BYTES, WORD_BYTES) : UINT64_MAX;
            meta->arguments[meta->argument_count++] =
                (struct kernel_argument){(uint16_t)first, (uint16_t)(first >> 16),
                                         size > INT64_MAX ? NO_VALUE : (int64_t)size};
        }
        rest = text_skip(rest, words * WORD_BYTES);
    }
    return rest.size == 0;
}

static void take_record(uint64_t type, struct text value, struct kernel_meta *meta)
{
    if (type == RECORD_TIK) {
        meta->is_tik = true;
    } else if (type == RECORD_KERNEL_TYPE && value.size >= 4) {
        meta->kernel_type = (uint32_t)bytes_little_endian(value.data, 4);
    } else if (type == RECORD_AIV_TYPE && value.size >= 4) {
        meta->aiv_type = (uint32_t)bytes_little_endian(value.data, 4);
    } else if (type == RECORD_RATIO && value.size >= 4) {
        meta->cube_ratio = (uint32_t)bytes_little_endian(value.data, 2);
        meta->vector_ratio = (uint32_t)bytes_little_endian(value.data + 2, 2);
    } else if (type == RECORD_ENTRY && value.size >= 4 + WORD_BYTES && value.data[0] == 0) {
        meta->has_entry = true;
        meta->function_entry = bytes_little_endian(value.data + 4, WORD_BYTES);
    }
}

bool kernel_meta_parse(struct text section, struct arena *arena, struct kernel_meta *meta)
{
    *meta = (struct kernel_meta){NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX};
    bool is_whole = true;
    while (section.size >= HEADER_BYTES) {
        uint64_t type = bytes_little_endian(section.data, 2);
        struct text value = {section.data + HEADER_BYTES, bytes_little_endian(section.data + 2, 2)};
        if (value.size > section.size - HEADER_BYTES) {
            return false;
        }
        if (type == RECORD_ARGUMENTS) {
            is_whole = parse_arguments(value, arena, meta) && is_whole;
        }
        take_record(type, value, meta);
        section = text_skip(section, HEADER_BYTES + value.size);
    }
    return is_whole && section.size == 0;
}

static void write_arguments(const struct kernel_meta *meta, struct json_writer *json)
{
    bool is_mc2 = false;
    for (size_t i = 0; i < meta->argument_count; i++) {
        is_mc2 |= meta->arguments[i].kind == ARGUMENT_MC2_CONTEXT;
    }
    json_write_bool(json, "mc2", is_mc2);
    if (!meta->arguments) {
        json_write_null(json, "args");
        return;
    }
    json_open_array(json, "args");
    for (size_t i = 0; i < meta->argument_count; i++) {
        json_open_object(json, NULL);
        json_write_string(json, "kind", kernel_argument_name(&meta->arguments[i]));
        json_write_integer(json, "pointer", meta->arguments[i].pointer);
        json_write_integer(json, "size", meta->arguments[i].size_bytes);
        json_close_object(json);
    }
    json_close_array(json);
}

void kernel_meta_write(const struct kernel_meta *meta, struct json_writer *json, const char *key)
{
    static const char *const types[] = {NULL,           "aicore",       "aic",
                                        "aiv",          "mix_aic_main", "mix_aiv_main",
                                        "aic_rollback", "aiv_rollback"};
    if (!meta) {
        json_write_null(json, key);
        return;
    }
    char ratio[24];
    snprintf(ratio, sizeof ratio, "%u:%u", meta->cube_ratio, meta->vector_ratio);
    json_open_object(json, key);
    json_write_string(json, "kernel_type",
                      meta->kernel_type < COUNT_OF(types) ? types[meta->kernel_type] : NULL);
    json_write_string(json, "ratio", meta->cube_ratio == NO_INDEX ? NULL : ratio);
    json_write_bool(json, "tik", meta->is_tik);
    json_write_index(json, "aiv_type", meta->aiv_type);
    symbol_name_write_key(
        (struct symbol_name){.has_key = meta->has_entry, .key = meta->function_entry}, json,
        "function_entry");
    write_arguments(meta, json);
    json_close_object(json);
}
