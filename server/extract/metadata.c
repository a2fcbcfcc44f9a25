/* profiler_info.json and profiler_metadata.json of a part. */
#include "npuscope/read/read.h"
#include "part.h"

void part_write_property(const struct part *part, const char *property, struct json_writer *json,
                         const char *key)
{
    scrub_write_json(part->scrub, json, key, text_of(capture_property(part->capture, property)));
}

void part_write_info(const struct part *part, struct output *output)
{
    part_write_property(part, PROPERTY_PROFILER_INFO, &(struct json_writer){&output->text}, NULL);
    if (output->text.size == 0 && part->capture->summary.rank != NO_INDEX) {
        buffer_add_string(&output->text, "{}"); /* Its name gives the rank. */
    }
}

static void write_groups(const struct part *part, struct json_writer *json)
{
    const struct capture *capture = part->capture;
    json_open_object(json, "parallel_group_info");
    for (size_t i = 0; i < capture->groups.count; i++) {
        const struct group *group = &capture->groups.items[i];
        struct text role = capture_text(capture, group->role);
        struct text name = capture_text(capture, group->identifier);
        json_open_object(json, scrub_text(part->scrub, TEXT_GROUP, name).data);
        json_write_text(json, "group_name", scrub_text(part->scrub, TEXT_LABEL, role));
        json_write_index(json, "group_rank", group->group_rank);
        json_open_array(json, "global_ranks");
        for (uint32_t k = 0; k < group->member_count; k++) {
            json_write_index(json, NULL, capture->group_members.items[group->first_member + k]);
        }
        json_close_array(json);
        json_close_object(json);
    }
    json_close_object(json);
}

static void write_step_marks(const struct part *part, struct json_writer *json)
{
    json_open_array(json, "steps");
    for (size_t i = 0; i < part->capture->step_marks.count; i++) {
        const struct step_mark *mark = &part->capture->step_marks.items[i];
        if (part_has_step(part, mark->number)) {
            json_open_object(json, NULL);
            json_write_index(json, "number", mark->number);
            json_write_instant(json, "start_ns", mark->start_ns);
            json_write_instant(json, "end_ns", mark->end_ns);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

void part_write_metadata(const struct part *part, struct output *output)
{
    const struct capture *capture = part->capture;
    struct json_writer json = {&output->text};
    json_open_object(&json, NULL);
    write_groups(part, &json);
    part_write_property(part, PROPERTY_DISTRIBUTED_ARGS, &json, "distributed_args");
    if (!part->scrub) {
        part_write_property(part, PROPERTY_ENVIRONMENT, &json, "ENV_VARIABLES");
    }
    json_open_object(&json, EXTRACT_METADATA_KEY);
    json_write_index(&json, "device", capture->summary.device);
    write_step_marks(part, &json);
    json_write_instant(&json, PROPERTY_RESUMED, part->resumed_ns);
    for (const char *const *name = extract_properties; *name; name++) {
        struct text value = text_of(capture_property(capture, *name));
        if (value.size == 0 && strcmp(*name, PROPERTY_EXTRACTED_FROM) == 0) {
            value = text_of(capture_source_names[capture->summary.source]);
        }
        bool is_private = strcmp(*name, PROPERTY_HOST_UID) == 0;
        if (value.size > 0) {
            json_write_text(&json, *name,
                            scrub_text(part->scrub, is_private ? TEXT_PRIVATE : TEXT_CODE, value));
        }
    }
    json_close_object(&json);
    json_close_object(&json);
}
