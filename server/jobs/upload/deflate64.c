#include "deflate64.h"

#include <unarr.h>
#include <unicode/ucnv.h>

#include "npuscope/base/intern.h"

struct deflate64 {
    ar_stream *file;
    ar_archive *archive;
    struct intern_pool names;
    ARRAY(int64_t) offsets; /* By the id of the name, less one. */
};

struct deflate64 *deflate64_open(const char *path)
{
    struct deflate64 *zip = memory_new(1, sizeof *zip);
    zip->file = ar_open_file(path);
    zip->archive = zip->file ? ar_open_zip_archive(zip->file, false) : NULL;
    while (zip->archive && ar_parse_entry(zip->archive)) {
        uint32_t id = intern(&zip->names, text_of(ar_entry_get_name(zip->archive)));
        if (id > zip->offsets.count) {
            array_add(&zip->offsets, 0);
        }
        if (id > 0) { /* Of a name that is there twice the last is kept, as everywhere. */
            zip->offsets.items[id - 1] = ar_entry_get_offset(zip->archive);
        }
    }
    return zip;
}

void deflate64_close(struct deflate64 *zip)
{
    if (zip) {
        ar_close_archive(zip->archive);
        ar_close(zip->file);
        intern_free(&zip->names);
        array_free(&zip->offsets);
        free(zip);
    }
}

static bool find_as(struct deflate64 *zip, const char *name, const char *encoding,
                    int64_t size_bytes)
{
    int32_t room = 3 * (int32_t)strlen(name) + 1; /* A zip's names have at most 65,535 bytes. */
    char *key = memory_new((size_t)room, 1);
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convert("UTF-8", encoding, key, room, name, -1, &status);
    for (char *slash = key; (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    uint32_t id = intern_find(&zip->names, text_of(key));
    free(key);
    return id > 0 && id != NO_INDEX &&
           ar_parse_entry_at(zip->archive, zip->offsets.items[id - 1]) &&
           ar_entry_get_size(zip->archive) == (size_t)size_bytes;
}

/* libarchive gives a name's own bytes; unarr reads them as code page 437 unless they are marked as
 * UTF-8, and turns backslashes. */
bool deflate64_find(struct deflate64 *zip, const char *name, int64_t size_bytes)
{
    return find_as(zip, name, "UTF-8", size_bytes) || find_as(zip, name, "ibm-437", size_bytes);
}

bool deflate64_read(struct deflate64 *zip, void *data, size_t size)
{
    return ar_entry_uncompress(zip->archive, data, size);
}
