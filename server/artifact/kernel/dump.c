#include "dump.h"

#include <ctype.h>

#include "npuscope/base/file.h"
#include "npuscope/base/stream.h"
#include "npuscope/read/csv_file.h"

enum {
    MAX_CORES = 65536,
    HASH_DIGITS = 32
};

#define MAX_JSON_BYTES ((size_t)256 << 20)

struct document_row {
    uint32_t members;
    uint32_t summary;
    enum kernel_flaw flaw;
};

static const struct table document_table = {"kernel.document", sizeof(struct document_row)};
static const struct table symbol_table = {"kernel.symbols", sizeof(uint32_t)};

struct json_writer *document_open(struct document *document)
{
    *document = (struct document){.json = {.out = &document->members}};
    return &document->json;
}

void document_keep(struct document *document, struct store *store)
{
    struct document_row row = {.flaw = document->flaw};
    row.members = store_intern(store, buffer_text(&document->members));
    row.summary = store_intern(store, buffer_text(&document->summary));
    store_append(store, &document_table, &row);
    buffer_free(&document->members);
    buffer_free(&document->summary);
}

static struct document_row document_of(const struct artifact *artifact)
{
    size_t count;
    const struct document_row *row = store_rows(artifact->capture->store, &document_table, &count);
    return count ? *row : (struct document_row){0};
}

bool document_write(const struct artifact *artifact, const struct artifact_query *query,
                    struct json_writer *json, struct error *error)
{
    (void)query, (void)error;
    json_write_raw(json, NULL, capture_text(artifact->capture, document_of(artifact).members));
    return true;
}

void document_describe(const struct artifact *artifact, struct buffer *out)
{
    buffer_add_text(out, capture_text(artifact->capture, document_of(artifact).summary));
}

enum kernel_flaw kernel_artifact_flaw(const struct artifact *artifact)
{
    return document_of(artifact).flaw;
}

bool kernel_cores_option(const struct artifact_query *query, struct cores *cores,
                         struct error *error)
{
    const char *name = artifact_option(query, "soc");
    int64_t cube = NO_VALUE;
    int64_t vector = NO_VALUE;
    if (!artifact_integer_option(query, "cube_cores", 1, MAX_CORES, &cube, error) ||
        !artifact_integer_option(query, "vector_cores", 0, MAX_CORES, &vector, error)) {
        return false;
    }
    if (name && !soc_find(name)) {
        return FAIL(error, "bad_parameter",
                    "`soc` must be a known chip, such as Ascend910B2, not "
                    "\"%.80s\"; for another, give `cube_cores` and `vector_cores`",
                    name);
    }
    if (!name && (cube == NO_VALUE) != (vector == NO_VALUE)) {
        return FAIL(error, "bad_parameter", "give both `cube_cores` and `vector_cores`, or `soc`");
    }
    if (name || cube != NO_VALUE) {
        struct cores named = cores_of_soc(soc_find(name), CORES_FROM_USER);
        *cores =
            (struct cores){cube == NO_VALUE ? named.cube : (uint32_t)cube,
                           vector == NO_VALUE ? named.vector : (uint32_t)vector, CORES_FROM_USER};
    }
    return true;
}

struct symbol_name symbol_name_split(struct text name)
{
    struct symbol_name split = {.base = name};
    if (text_ends_with(name, "_mix_aic") || text_ends_with(name, "_mix_aiv")) {
        split.part = name.data[name.size - 1] == 'c' ? "aic" : "aiv";
        split.base.size -= strlen("_mix_aic");
    }
    size_t start = split.base.size;
    while (start > 0 && isdigit((unsigned char)name.data[start - 1])) {
        start--;
    }
    split.has_key = start > 0 && name.data[start - 1] == '_' &&
                    number_parse_unsigned(text_skip(split.base, start), &split.key);
    return split;
}

void symbol_name_write_key(struct symbol_name name, struct json_writer *json, const char *key)
{
    if (name.has_key) {
        json_write_hash(json, key, name.key);
    } else {
        json_write_null(json, key);
    }
}

void dump_add_symbol(struct store *store, struct text name)
{
    uint32_t id = store_intern(store, name);
    store_append(store, &symbol_table, &id);
}

/* The operator in <operator>_<32 hex>..., or empty. */
static struct text operator_of(struct text symbol)
{
    for (const char *at = symbol.data; (at = strchr(at, '_')); at++) {
        if (strspn(at + 1, "0123456789abcdef") == HASH_DIGITS) {
            return (struct text){symbol.data, (size_t)(at - symbol.data)};
        }
    }
    return (struct text){0};
}

/* The function in _Z<length><function>..., which is how profiles show it. */
static struct text demangle(struct text symbol)
{
    if (!text_starts_with(symbol, "_Z")) {
        return symbol;
    }
    struct text digits = {symbol.data + 2, strspn(symbol.data + 2, "0123456789")};
    struct text rest = text_skip(symbol, 2 + digits.size);
    uint64_t length;
    bool is_plain = number_parse_unsigned(digits, &length) && length <= rest.size;
    return is_plain ? (struct text){rest.data, length} : symbol;
}

bool kernel_artifact_matches(const struct artifact *artifact, struct text name, struct text type)
{
    size_t count;
    const uint32_t *symbols = store_rows(artifact->capture->store, &symbol_table, &count);
    for (size_t i = 0; i < count; i++) {
        struct text symbol = capture_text(artifact->capture, symbols[i]);
        if (symbol.size > 0 &&
            ((type.size > 0 && text_equals(operator_of(symbol), type)) ||
             text_equals(symbol, name) ||
             text_equals(symbol_name_split(demangle(symbol)).base, symbol_name_split(name).base))) {
            return true;
        }
    }
    return false;
}

const char *dump_find_file(const struct read_input *input, struct text name)
{
    for (size_t i = 0; i < input->file_count; i++) {
        if (text_is(name, path_name(input->files[i]))) {
            return input->files[i];
        }
    }
    return NULL;
}

bool dump_read_file(const struct read_input *input, const char *file, struct buffer *content,
                    struct error *error)
{
    char *path = path_join(input->root, file);
    bool read =
        stream_read_file(path, MAX_FILE_BYTES, content, error) || FAIL_IN(error, "%s", file);
    free(path);
    return read;
}

bool dump_read_json(const struct read_input *input, const char *file, struct json_tree *tree,
                    struct error *error)
{
    char *path = path_join(input->root, file);
    bool read = json_tree_load(path, MAX_JSON_BYTES, tree, error) || FAIL_IN(error, "%s", file);
    free(path);
    return read;
}

bool dump_read_csv(const struct read_input *input, const char *file, const char *const *columns,
                   size_t column_count, void (*take)(struct csv_reader *csv, void *context),
                   void *context, struct store *warnings, struct error *error)
{
    char *path = path_join(input->root, file);
    struct csv_reader *csv;
    bool is_whole = csv_open(path, columns, column_count, &csv, error);
    free(path);
    if (!is_whole) {
        return FAIL_IN(error, "%s", file);
    }
    while (csv_next_row(csv)) {
        take(csv, context);
    }
    static const enum csv_problem_kind fatal[] = {CSV_CUT, CSV_BAD_ROW};
    for (size_t i = 0; is_whole && i < COUNT_OF(fatal); i++) {
        const struct csv_problem *problem = csv_problem(csv, fatal[i]);
        is_whole =
            problem->count == 0 || FAIL(error, warning_kinds[csv_file_warning(fatal[i])].code,
                                        "%s: %s", file, problem->error.message);
    }
    csv_file_close(csv, file, warnings);
    return is_whole;
}

bool dump_is_csv(const char *path, const char *stem, struct text *before)
{
    struct text name = text_of(path_name(path));
    if (!text_ends_with(name, ".csv")) {
        return false;
    }
    name.size -= strlen(".csv");
    size_t end = name.size;
    while (end > 0 && isdigit((unsigned char)name.data[end - 1])) {
        end--;
    }
    name.size = end > 0 && end < name.size && name.data[end - 1] == '_' ? end - 1 : name.size;
    if (!text_ends_with(name, stem)) {
        return false;
    }
    *before = (struct text){name.data, name.size - strlen(stem)};
    return true;
}
