/* npuscope declarations: what scripts/reference.js makes the manual's tables from, as JSON. */
#include <stdio.h>

#include "command.h"
#include "npuscope/analysis/settings.h"
#include "npuscope/model/chip.h"
#include "npuscope/model/warning.h"
#include "npuscope/sql/sql.h"

static void write_warnings(struct json_writer *json)
{
    json_open_object(json, "warnings");
    for (size_t i = 0; i < WARNING_CODE_COUNT; i++) {
        const struct warning_kind *kind = &warning_kinds[i];
        json_open_object(json, kind->code);
        json_write_string(json, "severity", health_level_names[kind->severity]);
        json_write_string(json, "effect", warning_effect_names[kind->effect]);
        json_write_string(json, "meaning", kind->meaning);
        json_close_object(json);
    }
    json_close_object(json);
}

static void write_chip_families(struct json_writer *json)
{
    json_open_array(json, "chip_families");
    const struct chip_family *family;
    for (size_t i = 0; (family = chip_family_at(i)); i++) {
        json_open_object(json, NULL);
        json_write_string(json, "name", family->name);
        json_write_real(json, "RDMA", family->link_gb_per_s[CHIP_RDMA]);
        json_write_real(json, "HCCS", family->link_gb_per_s[CHIP_HCCS]);
        json_write_real(json, "PCIe", family->link_gb_per_s[CHIP_PCIE]);
        json_write_real(json, "SIO", family->link_gb_per_s[CHIP_SIO]);
        json_close_object(json);
    }
    json_close_array(json);
}

static int run_declarations(char **argv)
{
    (void)argv;
    struct buffer out = {0};
    struct json_writer json = {.out = &out};
    json_open_object(&json, NULL);
    json_open_array(&json, "sql_tables");
    sql_write_tables(&json);
    json_close_array(&json);
    json_open_array(&json, "settings");
    analysis_settings_describe(&json);
    json_close_array(&json);
    write_warnings(&json);
    write_chip_families(&json);
    json_close_object(&json);
    struct text text = buffer_text(&out);
    bool is_written = fwrite(text.data, 1, text.size, stdout) == text.size && fflush(stdout) == 0;
    buffer_free(&out);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command declarations_command = {.name = "declarations", .run = run_declarations};
