/* Chrome traces from torch_npu, msprof and Kineto, through the linker and every analysis. */
#include "support/worker.h"
#include "trace/event.h"

static bool are_same_token(const struct json_token *a, const struct json_token *b)
{
    return a->kind == b->kind && text_equals(a->text, b->text);
}

static bool are_same_event(const struct event *a, const struct event *b)
{
    bool are_same = a->args.count == b->args.count;
    for (enum field field = 0; field < FIELD_OTHER; field++) {
        are_same = are_same && are_same_token(event_field(a, field), event_field(b, field));
    }
    for (size_t i = 0; are_same && i < a->args.count; i++) {
        are_same = are_same_token(&a->args.items[i].key, &b->args.items[i].key) &&
                   are_same_token(&a->args.items[i].value, &b->args.items[i].value);
    }
    for (enum known_arg arg = 0; are_same && arg < ARG_OTHER; arg++) {
        const struct event_arg *x = event_arg(a, arg);
        const struct event_arg *y = event_arg(b, arg);
        are_same = x && y ? x - a->args.items == y - b->args.items : x == y;
    }
    return are_same;
}

/* Returns where to look for the next. The reader guesses each key from the events before, so an
 * event must read the same alone, and be valid only where the plain scanner agrees. */
static const char *check_event(const char *start, struct event *after_others)
{
    struct event alone = {0};
    struct json_token plain;
    const char *ends[] = {start, start, start};
    bool is_valid = event_scan(&ends[0], JSON_MAX_DEPTH, after_others);
    FUZZ_CHECK(is_valid == event_scan(&ends[1], JSON_MAX_DEPTH, &alone), text_of(start));
    if (is_valid) {
        FUZZ_CHECK(json_scan_value(&ends[2], JSON_MAX_DEPTH, &plain), text_of(start));
        FUZZ_CHECK(ends[0] == ends[1] && ends[0] == ends[2], plain.text);
        FUZZ_CHECK(are_same_event(after_others, &alone), plain.text);
    }
    array_free(&alone.args);
    return is_valid ? ends[0] : start + 1;
}

static void check_events(struct text content)
{
    struct buffer padded = {0};
    struct event event = {0};
    buffer_add_text(&padded, text_skip(content, 1)); /* Without a brace around all the events. */
    json_pad(&padded);
    for (const char *at = padded.data; (at = strchr(at, '{'));) {
        at = check_event(at, &event);
    }
    array_free(&event.args);
    buffer_free(&padded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text bundle = fuzz_text(data, size);
    for (struct bundled_file file; bundle_next(&bundle, &file);) {
        check_events(file.content);
    }
    worker_run(fuzz_text(data, size), NULL);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return bundle_mutate(data, size, max_size, seed, "*.json*");
}
