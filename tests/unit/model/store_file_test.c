/* Store files whose checksum fits, though their list of tables is wrong. */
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
