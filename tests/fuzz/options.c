/* Text that clients give: a path of an upload, and a setting as NAME=VALUE. */
#include "npuscope/analysis/settings.h"
#include "npuscope/jobs/unpack.h"
#include "support/mutate.h"

static void check_path(struct text name)
{
    char *path;
    struct error error;
    if (!unpack_clean_path(name, &path, &error)) {
        FUZZ_CHECK(text_is_utf8(text_of(error.message)), name);
        return;
    }
    struct text rest = text_of(path);
    FUZZ_CHECK(rest.size > 0 && text_is_utf8(rest) && !text_ends_with(rest, "/"), rest);
    for (struct text part; text_split(&rest, '/', &part);) {
        FUZZ_CHECK(part.size > 0 && !text_is(part, ".") && !text_is(part, ".."), text_of(path));
        FUZZ_CHECK(!text_contains(part, "\\") && !text_contains(part, "\n"), text_of(path));
    }
    free(path);
}

static bool is_string(const char *member, size_t size)
{
    return memchr(member, '\0', size) != NULL;
}

static void check_setting(struct text text)
{
    struct analysis_settings settings = analysis_settings_default();
    struct error error;
    char *name = memory_format("%.*s", TEXT_ARGS(text));
    char *value = strchr(name, '=');
    if (value) {
        *value++ = '\0';
        FUZZ_CHECK(analysis_settings_set(&settings, name, value, &error) ||
                       error_is(&error, "bad_setting"),
                   text);
    }
    FUZZ_CHECK(is_string(settings.step_pattern, sizeof settings.step_pattern), text);
    FUZZ_CHECK(is_string(settings.soc, sizeof settings.soc), text);
    free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_path(fuzz_text(data, size));
    check_setting(fuzz_text(data, size));
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_content(data, size, max_size, &(struct random){seed});
}
