/* npuscope openapi: the document that the server gives, for tools that generate from it. */
#include <stdio.h>

#include "command.h"
#include "npuscope/api/api.h"

extern const struct command openapi_command;

static int run_openapi(char **argv)
{
    bool as_json = false;
    const struct option options[] = {
        {"json", NULL, "Print JSON in place of YAML", .flag = &as_json},
        {0},
    };
    word_list operands = {0};
    command_parse(&openapi_command, options, argv, &operands);
    const struct static_file *file = api_openapi(as_json ? OPENAPI_JSON : OPENAPI_YAML);
    size_t size = (size_t)(file->data_end - file->data);
    return fwrite(file->data, 1, size, stdout) == size && fflush(stdout) == 0 ? EXIT_SUCCESS
                                                                              : EXIT_FAILURE;
}

const struct command openapi_command = {
    .name = "openapi",
    .operands = "",
    .summary = "Print the OpenAPI document of the API",
    .run = run_openapi,
};
