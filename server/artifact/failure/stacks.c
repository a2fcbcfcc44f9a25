#include "stacks.h"

#include <inttypes.h>

enum {
    MAX_NAME_BYTES = 1000,
    MAX_SHOWN_FRAMES = 200 /* The innermost. */
};

static struct text numbers_as_key(const uint32_t *numbers, size_t count)
{
    return (struct text){(const char *)numbers, count * sizeof *numbers};
}

struct stacks stacks_new(struct pickle *pickle, struct store *store)
{
    struct stacks stacks = {pickle, store};
    stacks.filename = pickle_word(pickle, "filename");
    stacks.line = pickle_word(pickle, "line");
    stacks.name = pickle_word(pickle, "name");
    array_add(&stacks.all, (struct stack){.model_call = NO_INDEX});
    array_add(&stacks.frames, (struct stack_frame){0});
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    array_free(&stacks->all);
    map_free(&stacks->lists);
    map_free(&stacks->dicts);
    intern_free(&stacks->frame_keys);
    intern_free(&stacks->positions);
    intern_free(&stacks->shown);
    intern_free(&stacks->model_calls);
    array_free(&stacks->frames);
    array_free(&stacks->scratch);
}

/* Environments are often named `torch`, so only the package's own folder counts. */
static bool is_frameworks(const char *path)
{
    const char *package = NULL;
    for (const char *at = path; (at = strstr(at, "-packages/"));) {
        package = at += strlen("-packages/");
    }
    return package ? text_starts_with(text_of(package), "torch/") ||
                         text_starts_with(text_of(package), "torch_npu/")
                   : strstr(path, "/lib/python3") != NULL;
}

static struct text shortened(struct text text)
{
    return (struct text){text.data, text.size < MAX_NAME_BYTES ? text.size : MAX_NAME_BYTES};
}

static struct stack_frame describe_frame(struct stacks *stacks, const pickled key[3])
{
    struct text file = pickle_text(stacks->pickle, key[0]);
    struct text name = shortened(pickle_text(stacks->pickle, key[2]));
    struct stack_frame frame = {.is_python = text_ends_with(file, ".py") ||
                                             text_starts_with(file, "<ipython")};
    file = shortened(file);
    stacks->names_torch_npu |= text_contains(file, "torch_npu") || text_contains(name, "torch_npu");
    if (frame.is_python) {
        char *text = memory_format("%.*s(%" PRId64 "): %.*s", TEXT_ARGS(file),
                                   pickle_integer(stacks->pickle, key[1], 0), TEXT_ARGS(name));
        for (char *at = text; (at = strchr(at, '\\'));) {
            *at = '/';
        }
        frame.text = store_intern_string(stacks->store, text);
        frame.is_users = !is_frameworks(text);
        frame.calls_module = text_is(name, "_call_impl");
        frame.position = intern(&stacks->positions, numbers_as_key(key, 2));
        free(text);
    } else if (text_starts_with(name, "torch::autograd::generated::")) {
        struct text rest = text_skip(name, strlen("torch::autograd::generated::"));
        text_split(&rest, ':', &name);
        frame.text = text_contains(name, "Backward") ? store_intern(stacks->store, name) : 0;
    }
    return frame;
}

static uint32_t find_frame(struct stacks *stacks, pickled dict)
{
    uint32_t index = map_get(&stacks->dicts, dict);
    if (index == NO_INDEX) {
        pickled key[] = {pickle_get(stacks->pickle, dict, stacks->filename),
                         pickle_get(stacks->pickle, dict, stacks->line),
                         pickle_get(stacks->pickle, dict, stacks->name)};
        index = intern(&stacks->frame_keys, numbers_as_key(key, COUNT_OF(key)));
        if (index == stacks->frames.count) {
            struct stack_frame frame = describe_frame(stacks, key);
            array_add(&stacks->frames, frame);
        }
        map_put(&stacks->dicts, dict, index);
    }
    return index;
}

/* Of the frames in `scratch`, which it overwrites. */
static struct stack describe_stack(struct stacks *stacks)
{
    struct stack stack = {.model_call = NO_INDEX};
    uint32_t *frames = stacks->scratch.items;
    size_t outside = 0;
    for (size_t i = 0; i < stacks->scratch.count; i++) {
        const struct stack_frame *frame = &stacks->frames.items[frames[i]];
        stack.call_site = !stack.call_site && frame->is_users ? frame->text : stack.call_site;
        outside = frame->calls_module ? i + 1 : outside;
        frames[i] = frame->position;
    }
    if (outside > 0) {
        stack.model_call =
            intern(&stacks->model_calls,
                   numbers_as_key(frames + outside, stacks->scratch.count - outside));
    }
    return stack;
}

uint32_t stacks_find(struct stacks *stacks, pickled list)
{
    uint64_t identity = pickle_list_identity(stacks->pickle, list);
    uint32_t index = identity ? map_get(&stacks->lists, identity) : 0;
    if (index != NO_INDEX) {
        return index;
    }
    uint32_t node = 0;
    stacks->scratch.count = 0;
    for (size_t i = 0, count = pickle_count(stacks->pickle, list); i < count; i++) {
        uint32_t frame = find_frame(stacks, pickle_at(stacks->pickle, list, i));
        if (stacks->frames.items[frame].is_python) {
            array_add(&stacks->scratch, frame);
        } else if (stacks->frames.items[frame].text) {
            node = frame;
        }
    }
    if (stacks->scratch.count == 0 && node) {
        array_add(&stacks->scratch, node);
    }
    index = intern(&stacks->shown, numbers_as_key(stacks->scratch.items, stacks->scratch.count));
    if (index == stacks->all.count) {
        struct stack stack = describe_stack(stacks);
        array_add(&stacks->all, stack);
    }
    map_put(&stacks->lists, identity, index);
    return index;
}

uint32_t stacks_json(struct stacks *stacks, uint32_t index)
{
    struct stack *stack = &stacks->all.items[index];
    if (!stack->json) {
        struct text frames = intern_text(&stacks->shown, index);
        struct buffer out = {0};
        struct json_writer json = {.out = &out};
        json_open_array(&json, NULL);
        for (int64_t i = number_min((int64_t)(frames.size / sizeof(uint32_t)), MAX_SHOWN_FRAMES);
             i-- > 0;) {
            uint32_t frame;
            memcpy(&frame, frames.data + i * sizeof frame, sizeof frame);
            json_write_text(&json, NULL,
                            store_text(stacks->store, stacks->frames.items[frame].text));
        }
        json_close_array(&json);
        stack->json = store_intern(stacks->store, buffer_text(&out));
        buffer_free(&out);
    }
    return stack->json;
}
