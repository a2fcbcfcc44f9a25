/* communication.c - the communication of one capture, and the vendor's two files about it. */
#include "npuscope/analysis/communication.h"

#include "kit/kit.h"
#include "npuscope/export/communication_export.h"
#include "npuscope/report/communication_report.h"

static bool list_operators(struct request *request, struct error *error)
{
    const struct capture *capture;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    communication_write_totals(capture, list_members(request), "totals");
    return reply_list(request, capture_view(capture, &communication_operator_table), NULL, error);
}

static bool get_summary(struct request *request, struct error *error)
{
    const struct capture *capture;
    uint32_t step = NO_INDEX;
    if (!request_capture(request, &capture, error) || !query_index(request, "step", &step, error)) {
        return false;
    }
    communication_write_summary(capture, step, reply_json(request));
    return true;
}

static bool get_operator(struct request *request, struct error *error)
{
    const struct capture *capture;
    if (!request_capture(request, &capture, error)) {
        return false;
    }
    const char *id = request_segment(request, "operator");
    uint64_t row;
    if (!number_parse_unsigned(text_of(id), &row) ||
        row >= communication_of(capture).operator_count) {
        return FAIL(error, "not_found",
                    "the capture has no communication operator %s; use an `id` from its list", id);
    }
    communication_write_operator(capture, row, reply_json(request), NULL);
    return true;
}

static bool choose_device(struct request *request, const struct capture *capture, uint32_t *device,
                          struct error *error)
{
    *device = NO_INDEX;
    if (!query_index(request, "device", device, error)) {
        return false;
    }
    if (*device == NO_INDEX) {
        *device = export_default_device(capture);
        return true;
    }
    return export_has_device(capture, *device) ||
           FAIL(error, "not_found", "the capture has no work on device %u; see its `devices`",
                *device);
}

static void free_export(void *export)
{
    communication_export_free(export);
}

static enum pull_result pull_export(void *export, struct buffer *out)
{
    return communication_export_next(export, out) ? PULL_MORE : PULL_DONE;
}

static bool reply_export(struct request *request, bool is_matrix, struct error *error)
{
    static const char *const forms[] = {[EXPORT_STEP_FORM] = "step", [EXPORT_FLAT_FORM] = "flat"};
    const struct capture *capture;
    int form = EXPORT_STEP_FORM;
    uint32_t device;
    if (!request_capture(request, &capture, error) ||
        !query_choice(request, "form", forms, COUNT_OF(forms), &form, error) ||
        !choose_device(request, capture, &device, error)) {
        return false;
    }
    if (is_matrix) {
        export_communication_matrix(capture, device, form, reply_body(request, CONTENT_JSON));
    } else {
        struct communication_export *export = communication_export_new(capture, device, form);
        request_defer(request, free_export, export);
        reply_stream(request, CONTENT_JSON, pull_export, export);
    }
    reply_download(request, is_matrix ? "communication_matrix.json" : "communication.json");
    return true;
}

static bool export_operators(struct request *request, struct error *error)
{
    return reply_export(request, false, error);
}

static bool export_matrix(struct request *request, struct error *error)
{
    return reply_export(request, true, error);
}

const struct route communication_routes[] = {
    LIST_ROUTE(CAPTURE_PATH "/communication", list_operators, "communication",
               &communication_operator_table, "List the communication operators, with their totals",
               .sort = "start_ns", .members = "WithCommunicationTotals"),
    {"GET", CAPTURE_PATH "/communication/summary", ACCESS_VIEWER, get_summary},
    {"GET", CAPTURE_PATH "/communication/operators/{operator}", ACCESS_VIEWER, get_operator},
    {"GET", CAPTURE_PATH "/export/communication.json", ACCESS_VIEWER, export_operators},
    {"GET", CAPTURE_PATH "/export/communication_matrix.json", ACCESS_VIEWER, export_matrix},
    {0},
};
