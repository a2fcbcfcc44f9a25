/* Store files that pass their checksum, and still cannot be read. */
#include <unistd.h>
#include <xxhash.h>

#include "npuscope/base/stream.h"
#include "npuscope/model/store.h"
#include "support/scratch.h"

enum {
    FIRST_ENTRY_AT = 32,
    ENTRY_BYTES = 64,
    ROW_SIZE_AT = 40,
    COUNT_AT = 48
};

/* Of a store with the strings "one" and "three", after a member of one entry is replaced. */
static bool opens_with(size_t entry, size_t member_at, uint64_t value)
{
    struct store *store = store_new();
    struct buffer file = {0};
    struct error error;
    store_intern_string(store, "one");
    store_intern_string(store, "three");
    assert_ok(store_save(store, scratch_path("store"), &error), error);
    store_free(store);
    assert_ok(stream_read_file(scratch_path("store"), SIZE_MAX / 2, &file, &error), error);

    memcpy(file.data + FIRST_ENTRY_AT + entry * ENTRY_BYTES + member_at, &value, sizeof value);
    uint64_t checksum = XXH3_64bits(file.data, file.size - sizeof checksum);
    memcpy(file.data + file.size - sizeof checksum, &checksum, sizeof checksum);
    bool opened = store_open(scratch_write("store", buffer_text(&file)), &store, &error);
    cr_assert(opened || error_is(&error, "store_damaged"));
    store_free(store);
    buffer_free(&file);
    return opened;
}

Test(store_file, the_tables_of_its_strings_must_agree)
{
    cr_assert(opens_with(0, COUNT_AT, sizeof "one" + sizeof "three"));
    cr_assert_not(opens_with(0, COUNT_AT, sizeof "one"));
    cr_assert_not(opens_with(1, COUNT_AT, 1));
    cr_assert_not(opens_with(1, ROW_SIZE_AT, 1));
}

static const struct table numbers_table = {"numbers", sizeof(uint64_t)};

/* Holds the numbers from 0, over many pages. */
static struct store *open_numbers(void)
{
    struct store *store = store_new();
    struct error error;
    for (uint64_t i = 0; i < 100000; i++) {
        store_append(store, &numbers_table, &i);
    }
    assert_ok(store_save(store, scratch_path("store"), &error), error);
    store_free(store);
    assert_ok(store_open(scratch_path("store"), &store, &error), error);
    return store;
}

static bool read_last_number(void *store, struct error *error)
{
    size_t count;
    const uint64_t *numbers = store_rows(store, &numbers_table, &count);
    return numbers[count - 1] == count - 1 || FAIL(error, "wrong", "not what was written");
}

static bool read_wider_numbers(void *store, struct error *error)
{
    size_t count;
    store_rows(store, &(struct table){"numbers", 2 * sizeof(uint64_t)}, &count);
    return FAIL(error, "wrong", "it gave %zu rows", count);
}

Test(store_file, rows_of_another_size_are_outdated_and_not_an_empty_table)
{
    struct store *store = open_numbers();
    struct error error;
    cr_assert_not(store_guard(read_wider_numbers, store, &error));
    cr_assert_str_eq(error.code, "store_outdated");
    assert_ok(store_guard(read_last_number, store, &error), error);
    store_free(store);
}

Test(store_file, a_store_that_is_cut_while_open_fails_each_read_alone)
{
    struct store *store = open_numbers();
    struct error error;
    cr_assert_eq(truncate(scratch_path("store"), 1000), 0);
    for (int round = 0; round < 2; round++) {
        cr_assert_not(store_guard(read_last_number, store, &error));
        cr_assert_str_eq(error.code, "store_damaged");
    }
    store_free(store);
}
