#include <iconv.h>

#include "npuscope/base/encoding.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/random.h"
#include "support/scratch.h"

/* glibc writes what ICU reads. */
static struct buffer encode(const char *charset, struct text text)
{
    struct buffer bytes = {0};
    iconv_t encoder = iconv_open(charset, "UTF-8");
    char *from = (char *)text.data;
    size_t room = 4 * text.size;
    char *to = buffer_room(&bytes, room);
    cr_assert_eq(iconv(encoder, &from, &text.size, &to, &room), 0);
    bytes.size = (size_t)(to - bytes.data);
    iconv_close(encoder);
    return bytes;
}

static void assert_reads_back(const char *charset, struct text text, size_t block_bytes)
{
    struct buffer bytes = encode(charset, text);
    struct stream *stream;
    struct error error;
    assert_ok(stream_open(scratch_write("t.csv", buffer_text(&bytes)), &stream, &error), error);
    struct text_reader reader = {0};
    struct buffer read = {0};
    while (stream_end(stream) == STREAM_OPEN) {
        text_reader_add(&reader, stream, block_bytes, &read);
    }
    cr_assert(text_equals(buffer_text(&read), text), "%s in blocks of %zu", charset, block_bytes);
    text_reader_free(&reader);
    stream_close(stream);
    buffer_free(&read);
    buffer_free(&bytes);
}

Test(encoding, a_table_reads_the_same_wherever_its_chinese_begins_and_blocks_end)
{
    static const char *const names[] = {"加法", "矩阵乘", "前向传播", "梯度µs", "注意力𠀀"};
    static const size_t blocks[] = {1, 7, 4096, 65536};
    struct random random = {1};
    for (size_t round = 0; round < 24; round++) {
        struct buffer text = {0};
        buffer_add_string(&text, "\uFEFF");
        for (int64_t rows = random_between(&random, 0, 3000); rows > 0; rows--) {
            buffer_add_string(&text, "aclnnAdd,1736408883704643.212,53.741\r\n");
        }
        for (int64_t rows = round % 3 ? random_between(&random, 1, 2000) : 1; rows > 0; rows--) {
            buffer_format(&text, "%s,1,2\r\n", names[random_next(&random) % COUNT_OF(names)]);
        }
        struct text marked = buffer_text(&text);
        struct text plain = text_skip(marked, strlen("\uFEFF"));
        size_t block_bytes = blocks[round % COUNT_OF(blocks)];
        assert_reads_back("UTF-8", plain, block_bytes);
        assert_reads_back("GB18030", plain, block_bytes);
        assert_reads_back("UTF-8", marked, block_bytes);
        assert_reads_back("UTF-16LE", marked, block_bytes);
        assert_reads_back("UTF-16BE", marked, block_bytes);
        buffer_free(&text);
    }
}

Test(encoding, a_short_name_is_enough)
{
    static const char *const cases[][2] = {
        {"plain.json", "plain.json"},
        {"5 µs", "5 µs"},
        {"性能/a.json", "性能/a.json"},
        {"\xD0\xD4\xC4\xDC/a.json", "性能/a.json"},
        {"a\xFF.json", "a" UTF8_REPLACEMENT ".json"},
        {"caf\xE9, 1", "caf" UTF8_REPLACEMENT ", 1"},
        {"cut \xE6\x80", "cut " UTF8_REPLACEMENT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = {0};
        encoding_add(&text, text_of(cases[i][0]));
        cr_expect_str_eq(buffer_string(&text), cases[i][1]);
        buffer_free(&text);
    }
}
