#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "npuscope/base/random.h"
#include "npuscope/base/stream.h"
#include "support/scratch.h"

enum {
    PLAIN_BYTES = 600000
};

static char plain[PLAIN_BYTES];
static struct buffer packed;
static struct buffer content;

static void fill_plain(void)
{
    struct random random = {3};
    for (size_t i = 0; i < PLAIN_BYTES; i++) {
        plain[i] = (char)random_between(&random, 'a', 'p');
    }
}

TestSuite(stream, .init = fill_plain);

static void add_gzip(size_t first, size_t size)
{
    z_stream zip = {.next_in = (Bytef *)plain + first, .avail_in = (uInt)size};
    cr_assert_eq(deflateInit2(&zip, 1, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    zip.avail_out = (uInt)size + 100;
    zip.next_out = (Bytef *)buffer_room(&packed, zip.avail_out);
    cr_assert_eq(deflate(&zip, Z_FINISH), Z_STREAM_END);
    packed.size += zip.total_out;
    deflateEnd(&zip);
}

static void add_zstd(size_t first, size_t size)
{
    packed.size +=
        ZSTD_compress(buffer_room(&packed, size + 100), size + 100, plain + first, size, 1);
}

/* Returns the error code, or "" for none. What was read must be a start of the plain bytes. */
static const char *read_back(void)
{
    static struct error error;
    content.size = 0;
    bool whole = stream_read_file(scratch_write("file", buffer_text(&packed)), PLAIN_BYTES,
                                  &content, &error);
    cr_assert(content.size <= PLAIN_BYTES && memcmp(content.data, plain, content.size) == 0);
    return whole ? "" : error.code;
}

Test(stream, reads_every_member_and_all_before_a_cut)
{
    void (*const packers[])(size_t, size_t) = {add_gzip, add_zstd};
    for (size_t i = 0; i < 2; i++) {
        packed.size = 0;
        packers[i](0, 7);
        packers[i](7, 200000);
        packers[i](200007, PLAIN_BYTES - 200007);
        cr_assert_str_eq(read_back(), "");
        cr_assert_eq(content.size, PLAIN_BYTES);

        packed.size -= 1000;
        cr_assert_str_eq(read_back(), "truncated");
        cr_assert_gt(content.size, 450000);
    }
}

Test(stream, checks_the_gzip_checksum)
{
    add_gzip(0, PLAIN_BYTES);
    packed.data[packed.size - 6] ^= 1;
    cr_assert_str_eq(read_back(), "damaged_file");
}

Test(stream, stops_past_the_limit)
{
    struct error error;
    const char *path = scratch_write("file", (struct text){plain, 1001});
    cr_assert_not(stream_read_file(path, 1000, &content, &error));
    cr_assert_str_eq(error.code, "too_large");
    assert_ok(stream_read_file(path, 1001, &content, &error), error);
}

Test(stream, does_not_wait_for_the_lock_of_another_program, .timeout = 20)
{
    struct error error;
    const char *path = scratch_write("file", (struct text){plain, 1001});
    int other = open(path, O_WRONLY);
    cr_assert_eq(fcntl(other, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}), 0);
    assert_ok(stream_read_file(path, 1001, &content, &error), error);
    cr_assert_eq(content.size, 1001);
    close(other);
}
