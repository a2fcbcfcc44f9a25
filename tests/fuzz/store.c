/* Store files. Only our workers write them, and their rows are trusted once the checksum fits. So
 * this holds store_open() to less than the other parsers: any change is refused, and if the
 * checksum is made to fit again, the file is refused or else every table that it lists lies inside
 * it. */
#include <xxhash.h>

#include "npuscope/base/stream.h"
#include "npuscope/model/builder.h"
#include "store_private.h"
#include "support/mutate.h"

enum {
    MIN_STORE_BYTES = 64
};

/* ASan does not watch mapped files. */
static void check_inside(const struct store *store, const void *rows, size_t count, size_t row_size)
{
    size_t offset = (size_t)((const char *)rows - (const char *)store->mapping);
    FUZZ_CHECK(offset <= store->mapping_size && offset % _Alignof(max_align_t) == 0, text_of(""));
    FUZZ_CHECK(count <= (store->mapping_size - offset) / row_size, text_of(""));
}

static void check_tables(const struct store *store)
{
    const struct intern_pool *strings = &store->strings;
    check_inside(store, strings->bytes.items, strings->bytes.count, 1);
    check_inside(store, strings->ends.items, strings->ends.count, sizeof *strings->ends.items);
    FUZZ_CHECK(strings->ends.count == 0 || *array_last(&strings->ends) <= strings->bytes.count,
               text_of("the last string ends past the others' bytes"));
    for (size_t i = 0; i < store->sections.count; i++) {
        const struct section *section = &store->sections.items[i];
        check_inside(store, section->rows, section->count, section->row_size);
    }
}

static struct capture *new_seed(void)
{
    struct capture *capture = capture_new();
    uint32_t process = builder_process(capture, text_of("1"));
    struct slice slice = {.duration_ns = 5,
                          .name = store_intern_string(capture->store, "Add"),
                          .track = builder_track(capture, process, text_of("2"))};
    builder_add_slice(capture, &slice, NO_VALUE, text_of("{\"a\":1}"));
    capture_finish(capture);
    return capture;
}

static bool has_sizes_of_seed(const struct store *store)
{
    struct capture *seed = new_seed();
    bool are_same = true;
    for (size_t i = 0; i < store->sections.count; i++) {
        for (size_t k = 0; k < seed->store->sections.count; k++) {
            const struct section *found = &store->sections.items[i];
            const struct section *own = &seed->store->sections.items[k];
            are_same &= strcmp(found->name, own->name) != 0 || found->row_size == own->row_size;
        }
    }
    capture_free(seed);
    return are_same;
}

static bool opens(const struct buffer *file)
{
    const char *path = fuzz_write_file(buffer_text(file));
    struct store *store;
    struct capture *capture;
    struct error error;
    if (!store_open(path, &store, &error)) {
        FUZZ_CHECK(error_is(&error, "store_damaged") || error_is(&error, "store_outdated"),
                   text_of(error.message));
        return false;
    }
    check_tables(store);
    bool has_own_row_sizes = has_sizes_of_seed(store);
    store_free(store);
    /* Rows of another size break the opening off, and its mapping would be lost each time. */
    if (has_own_row_sizes && capture_open(path, STORE_CHECK_ALWAYS, &capture, &error)) {
        capture_free(capture);
    }
    return true;
}

/* The input is a file without its checksum. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer file = {0};
    uint64_t checksum = XXH3_64bits(data, size);
    buffer_add(&file, data, size);
    buffer_add(&file, &checksum, sizeof checksum);
    if (opens(&file)) {
        file.data[checksum / 8 % file.size] ^= (char)(1 << checksum % 8);
        FUZZ_CHECK(!opens(&file), text_of("a flipped bit"));
        file.data[checksum / 8 % file.size] ^= (char)(1 << checksum % 8);
        file.size = checksum % file.size;
        FUZZ_CHECK(!opens(&file), text_of("a cut"));
    }
    buffer_free(&file);
    return 0;
}

static size_t write_seed(uint8_t *data, size_t max_size)
{
    struct capture *capture = new_seed();
    const char *path = fuzz_write_file(text_of(""));
    struct error error;
    FUZZ_CHECK_OK(store_save(capture->store, path, &error), error);
    capture_free(capture);
    size_t size = stream_peek_file(path, data, max_size);
    return size - (size_t)number_min((int64_t)size, sizeof(uint64_t));
}

/* Only this program can write a store, so the seed is made here. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return size < MIN_STORE_BYTES ? write_seed(data, max_size)
                                  : mutate_content(data, size, max_size, &(struct random){seed});
}
