#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"
#include "npuscope/base/random.h"
#include "npuscope/base/spool.h"
#include "npuscope/base/stream.h"
#include "support/scratch.h"

static struct buffer make_content(const char *head, size_t size)
{
    struct buffer content = {0};
    buffer_add_string(&content, head);
    for (int line = 0; content.size < size; line++) {
        buffer_format(&content, "{\"name\": \"kernel\", \"ts\": %d},\n", line);
    }
    content.size = size;
    return content;
}

static struct spool_mark append(const char *path, struct spool_mark mark, struct text bytes,
                                struct random *random)
{
    struct spool *spool;
    struct error error;
    assert_ok(spool_resume(path, "file", mark, &spool, &error), error);
    while (bytes.size > 0) {
        size_t size = (size_t)number_min(random_between(random, 0, 50000), (int64_t)bytes.size);
        assert_ok(spool_write(spool, bytes.data, size, &error), error);
        bytes = text_skip(bytes, size);
    }
    assert_ok(spool_finish(spool, &mark, &error), error);
    spool_free(spool);
    return mark;
}

static void collect(void *buffer, const void *data, size_t size)
{
    buffer_add(buffer, data, size);
}

Test(spool, gives_back_every_byte_and_packs_only_what_readers_can_undo)
{
    static const struct {
        const char *head;
        size_t size;
        bool is_packed;
    } cases[] = {
        {"", 0, false},
        {"[", 65535, false},
        {"[", 65536, true},
        {"[", 900000, true},
        {"\x1F\x8B\x08", 200000, false},
        {"\x5E\x2A\x4D\x18", 200000, false},
        {"SQLite format 3", 200000, false},
    };
    struct random random = {1};
    const char *path = scratch_path("file");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer content = make_content(cases[i].head, cases[i].size);
        struct spool_mark mark =
            append(path, (struct spool_mark){0}, buffer_text(&content), &random);
        cr_assert_eq(mark.is_packed, cases[i].is_packed, "case %zu", i);
        cr_assert_eq(mark.stored_bytes < mark.size_bytes, cases[i].is_packed);
        struct buffer replayed = {0};
        struct error error;
        assert_ok(spool_replay(path, mark.is_packed, collect, &replayed, &error), error);
        cr_assert(text_equals(buffer_text(&replayed), buffer_text(&content)), "case %zu", i);
        buffer_free(&replayed);
        buffer_free(&content);
    }
}

Test(spool, resuming_drops_what_lies_past_the_mark)
{
    struct random random = {2};
    struct buffer content = make_content("[", 300000);
    const char *path = scratch_path("file");
    for (size_t cut = 1000; cut < content.size; cut += 100000) {
        struct spool_mark mark =
            append(path, (struct spool_mark){0}, (struct text){content.data, cut}, &random);
        append(path, mark, text_of("never acknowledged"), &random);
        append(path, mark, text_skip(buffer_text(&content), cut), &random);
        struct buffer read = {0};
        struct error error;
        assert_ok(stream_read_file(path, SIZE_MAX / 2, &read, &error), error);
        cr_assert(text_equals(buffer_text(&read), buffer_text(&content)), "cut at %zu", cut);
        buffer_free(&read);
    }
    buffer_free(&content);
}

Test(spool, a_full_disk_has_its_own_code)
{
    struct spool *spool;
    struct error error;
    assert_ok(spool_create("/dev/full", "a/b.json", &spool, &error), error);
    assert_ok(spool_write(spool, "x", 1, &error), error);
    cr_assert(!spool_finish(spool, NULL, &error));
    cr_assert_str_eq(error.code, "disk_full");
    spool_free(spool);
}
