#include "npuscope/http/form.h"

#include "request_private.h"

enum {
    PARSER_BYTES = 256 << 10,
    MAX_FIELD_BYTES = 64 << 10,
    MAX_FIELDS = 1000
};

struct form {
    struct request *request;
    struct form_reader reader;
    struct MHD_PostProcessor *parser;
    struct buffer name; /* Of the part in hand: its field's, or if `is_file` its file's. */
    struct buffer value;
    bool has_part;
    bool is_file;
    bool has_content;
    size_t field_count;
    bool has_failed;
    struct error failure;
};

static bool end_part(struct form *form, struct error *error)
{
    struct request *request = form->request;
    if (!form->has_part || form->is_file || form->value.size == 0) {
        return true;
    }
    struct text value = buffer_text(&form->value);
    if (!text_is_utf8(value) || memchr(value.data, '\0', value.size)) {
        return FAIL(error, "bad_body",
                    "a field of the form is not text; a file goes as -F file=@PATH");
    }
    array_add(&request->query, (struct pair){arena_copy(&request->arena, buffer_text(&form->name)),
                                             arena_copy(&request->arena, value)});
    return ++form->field_count <= MAX_FIELDS ||
           FAIL(error, "too_large", "a form can have %d fields beside its files", MAX_FIELDS);
}

static bool start_part(struct form *form, const char *name, bool is_file, struct error *error)
{
    if (!end_part(form, error)) {
        return false;
    }
    form->name.size = form->value.size = 0;
    buffer_add_text(&form->name, text_of(name));
    form->has_part = true;
    form->is_file = is_file;
    form->has_content = false;
    return !is_file || form->reader.start_file(form->reader.context, name, error);
}

static bool add_content(struct form *form, struct text content, struct error *error)
{
    form->has_content = true;
    if (form->is_file) {
        return form->reader.take(form->reader.context, content, error);
    }
    buffer_add_text(&form->value, content);
    return form->value.size <= MAX_FIELD_BYTES ||
           FAIL(error, "too_large",
                "a field of the form has more than %d bytes; a file goes as -F file=@PATH",
                MAX_FIELD_BYTES);
}

/* The library marks a part's start only by an offset of 0, which it repeats after an empty call. */
static enum MHD_Result on_part(void *context, enum MHD_ValueKind kind, const char *key,
                               const char *file_name, const char *type, const char *encoding,
                               const char *data, uint64_t offset, size_t size)
{
    (void)kind, (void)type, (void)encoding;
    struct form *form = context;
    bool is_file = file_name && *file_name;
    const char *name = is_file ? file_name : key;
    bool is_new =
        offset == 0 && (!form->has_part || form->has_content || form->is_file != is_file ||
                        !text_is(buffer_text(&form->name), name));
    form->has_failed = form->has_failed ||
                       (is_new && !start_part(form, name, is_file, &form->failure)) ||
                       (size > 0 && !add_content(form, (struct text){data, size}, &form->failure));
    return form->has_failed ? MHD_NO : MHD_YES;
}

static bool fail_to_parse(const struct form *form, struct error *error)
{
    if (form->has_failed) {
        *error = form->failure;
        return false;
    }
    return FAIL(error, "bad_body", "the multipart form is damaged or cut off");
}

static bool parse(void *context, struct text piece, struct error *error)
{
    struct form *form = context;
    return (MHD_post_process(form->parser, piece.data, piece.size) == MHD_YES &&
            !form->has_failed) ||
           fail_to_parse(form, error);
}

static void release_form(void *context)
{
    struct form *form = context;
    form->has_failed = true; /* So that the reader is called no more. */
    if (form->parser) {
        MHD_destroy_post_processor(form->parser);
    }
    buffer_free(&form->name);
    buffer_free(&form->value);
}

bool form_stream(struct request *request, struct form_reader reader)
{
    /* The library would also take the type that `curl --data-binary` gives to any body. */
    const char *type = request_header(request, "Content-Type");
    if (!text_starts_with(text_of(type), "multipart/form-data")) {
        return false;
    }
    struct form *form = arena_new(&request->arena, 1, sizeof *form);
    *form = (struct form){request, reader};
    form->parser = MHD_create_post_processor(request->handle, PARSER_BYTES, on_part, form);
    if (!form->parser) {
        return false;
    }
    request_defer(request, release_form, form);
    request_stream_body(request, parse, form);
    return true;
}

bool form_is_streamed(const struct request *request)
{
    return request->take == parse;
}

bool form_finish(struct request *request, void **context, struct error *error)
{
    struct form *form = request_body_context(request);
    bool is_whole = MHD_destroy_post_processor(form->parser) == MHD_YES && !form->has_failed;
    form->parser = NULL;
    *context = form->reader.context;
    return is_whole ? end_part(form, error) : fail_to_parse(form, error);
}
