/* raw.c - runs the stages of the raw decoder, and says what they left unread. */
#include "raw.h"

#include <inttypes.h>

#include "decoder.h"
#include "npuscope/model/warning.h"

/* Streams that are known and not decoded, by a part of their stem. */
static const struct {
    const char *part;
    const char *loss;
} features[] = {
    {"aicpu", "Collectives driven from the AI CPU show only as plain tasks"},
    {"mc2_comm_info", "Fused compute and communication kernels show only as plain tasks"},
    {"capture_stream_info", "Kernels of captured graphs lack their operators' details"},
    {"capture_op_info", "Kernels of captured graphs lack their operators' details"},
    {"logic_stream_info", "Streams keep their physical numbers"},
    {"fusion_op_info", "The operators that were fused into a kernel are not listed"},
    {"Framework.", "The host records of this old collector are not shown"},
    {"mem", "Memory records are not shown"},
    {"hbm", "HBM samples are not shown"},
    {"ddr", "DDR samples are not shown"},
    {"pcie", "PCIe samples are not shown"},
    {"hccs", "HCCS samples are not shown"},
    {"nic.", "NIC samples are not shown"},
    {"roce", "RoCE samples are not shown"},
    {"llc", "LLC samples are not shown"},
    {"aicore", "The hardware counters in this stream are not shown"},
};

/* The 310, the 950 series and one unnamed chip log their tasks in other formats. */
static bool has_known_format(const struct prof_folder *folder)
{
    int64_t platform = folder->platform;
    return platform != 0 && platform != 9 && platform != 15 && platform != 16;
}

bool decoder_can_read(const struct prof_folder *folder, const struct side *device)
{
    return has_known_format(folder) && counter_clock_is_known(&device->clock);
}

static struct decoder new_decoder(struct profile *profile)
{
    struct decoder decoder = {
        .profile = profile, .store = profile->store, .dictionary = {.store = profile->store}};
    decoder_read_id_width(&decoder);
    return decoder;
}

static void free_decoder(struct decoder *decoder)
{
    dictionary_free(&decoder->dictionary);
    buffer_free(&decoder->scratch);
    array_free(&decoder->launches);
    array_free(&decoder->host_flips.list);
    array_free(&decoder->operators);
    array_free(&decoder->tensors);
    array_free(&decoder->contexts);
    array_free(&decoder->operations);
    array_free(&decoder->transfers);
    array_free(&decoder->steps);
}

static void report_host(const struct decoder *decoder)
{
    const struct prof_folder *folder = decoder->profile->folder;
    warning_add(decoder->store, WARNING_DETAIL_WITHOUT_CALL, decoder->details_without_call, NULL,
                NO_VALUE, "Records of operators lie in no logged call, and were left out.");
    warning_add(decoder->store, WARNING_FOREIGN_TASK, decoder->foreign_launches, NULL, NO_VALUE,
                "Tasks for a device that is no NPU were left out.");
    bool lacks_names = decoder->profile->calls.count > 0 && !folder_is_killed(folder) &&
                       decoder->dictionary.types.words.count == 0;
    warning_add(decoder->store, WARNING_MISSING_DICTIONARY, lacks_names, NULL, NO_VALUE,
                "host/data has no type_info_dic, so calls and tasks show as numbers and kernels "
                "cannot be told from other tasks. Upload the whole PROF folder.");
    warning_add(decoder->store, WARNING_UNSUPPORTED_CHIP, !has_known_format(folder), NULL, NO_VALUE,
                "The device records of this chip (platform_version %" PRId64 ") are not decoded, "
                "so only the host is shown. Run msprof --export=on and upload the result.",
                folder->platform);
}

void raw_read(struct profile *profile)
{
    struct decoder decoder = new_decoder(profile);
    struct record_source host = decoder_source(profile, &profile->folder->host);
    dictionary_read(&decoder.dictionary, &host);
    decoder_read_calls(&decoder);
    decoder_read_details(&decoder);
    decoder_read_collective_details(&decoder);
    decoder_read_launches(&decoder);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        enclosing_free(&decoder.calls_at[level]);
    }
    decoder_read_marks(&decoder);
    decoder_join(&decoder);
    decoder_make_collectives(&decoder);
    report_host(&decoder);
    free_decoder(&decoder);
    profile_settle_tasks(profile);
}

bool raw_has_unfinished(struct profile *profile)
{
    struct decoder decoder = new_decoder(profile);
    const struct prof_folder *folder = profile->folder;
    bool found = false;
    for (size_t i = 0; i < folder->devices.count && !found; i++) {
        struct task_log log = {0};
        if (decoder_can_read(folder, &folder->devices.items[i])) {
            decoder_read_task_log(&decoder, &folder->devices.items[i], &log);
        }
        for (size_t run = 0; run < log.runs.count; run++) {
            found |= log.runs.items[run].is_unfinished;
        }
        array_free(&log.runs);
    }
    free_decoder(&decoder);
    return found;
}

static void report_stream(struct store *store, const struct prof_file *file)
{
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (text_contains(file->stem, features[i].part)) {
            warning_add(store, WARNING_RECORDS_NOT_DECODED, 1, file->path, NO_VALUE,
                        "%s. To see them, run msprof --export=on and upload the result.",
                        features[i].loss);
            return;
        }
    }
    warning_add(store, WARNING_UNKNOWN_RECORDS, 1, file->path, NO_VALUE,
                "This kind of record is not known, and was not read.");
}

static void report_side(struct store *store, const struct side *side)
{
    for (size_t i = 0; i < side->file_count; i++) {
        const struct prof_file *file = &side->files[i];
        bool continues =
            i > 0 && file[-1].place == PLACE_DATA && text_equals(file[-1].stem, file->stem);
        if (file->place == PLACE_DATA && !file->is_read && !continues) {
            report_stream(store, file);
        }
    }
}

void raw_report_unread(const struct profile *profile)
{
    const struct prof_folder *folder = profile->folder;
    report_side(profile->store, &folder->host);
    for (size_t i = 0; i < folder->devices.count; i++) {
        if (decoder_can_read(folder, &folder->devices.items[i])) {
            report_side(profile->store, &folder->devices.items[i]);
        }
    }
}
