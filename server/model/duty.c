#include "npuscope/model/duty.h"

#include <strings.h>

#include "npuscope/model/capture.h"

const char *const kernel_duty_names[DUTY_COUNT] = {
    [DUTY_COMPUTING] = "computing", [DUTY_COLLECTIVE] = "collective", [DUTY_DRIVER] = "driver",
    [DUTY_EXCHANGE] = "exchange",   [DUTY_FUSED] = "fused",
};

static bool starts_with_any_case(struct text name, const char *word)
{
    return name.size >= strlen(word) && strncasecmp(name.data, word, strlen(word)) == 0;
}

/* For the function itself, whatever its namespace and return type. */
static bool has_part_starting(struct text name, const char *word)
{
    for (size_t i = 0; i < name.size; i++) {
        bool begins = i == 0 || name.data[i - 1] == ' ' || name.data[i - 1] == ':';
        if (begins && text_starts_with(text_skip(name, i), word)) {
            return true;
        }
    }
    return false;
}

/* The first that fits decides. `reduce` or `gather` alone means nothing: many kernels compute so.
 */
static const struct {
    bool is_gpu;
    bool (*fits)(struct text name, const char *word);
    const char *word;
    struct kernel_family family;
} families[] = {
    {true, has_part_starting, "nccl", {DUTY_COLLECTIVE}},
    {true, has_part_starting, "rccl", {DUTY_COLLECTIVE}},
    {true, has_part_starting, "msccl", {DUTY_COLLECTIVE}},
    /* DeepEP, before and after it was published. */
    {true, has_part_starting, "dpsk::ep::", {DUTY_COLLECTIVE, "alltoall"}},
    {true, has_part_starting, "deep_ep::", {DUTY_COLLECTIVE, "alltoall"}},
    /* PyTorch's symmetric memory. */
    {true, text_contains, "multimem_all_reduce", {DUTY_COLLECTIVE, "allreduce"}},
    {true, text_contains, "shot_all_reduce", {DUTY_COLLECTIVE, "allreduce"}},
    {true, text_contains, "multimem_all_gather", {DUTY_COLLECTIVE, "allgather"}},
    /* The all-reduces of vLLM, SGLang, TensorRT-LLM and FlashInfer. */
    {true, text_contains, "cross_device_reduce", {DUTY_COLLECTIVE, "allreduce"}},
    {true, text_contains, "custom_all_reduce", {DUTY_COLLECTIVE, "allreduce"}},
    {true, text_contains, "quickreduce", {DUTY_COLLECTIVE, "allreduce"}},
    {true, text_contains, "ShotAllReduce", {DUTY_COLLECTIVE, "allreduce"}},
    {true, text_contains, "allreduce_fusion", {DUTY_COLLECTIVE, "allreduce"}},

    {false, text_ends_with, "AicpuKernel", {DUTY_DRIVER}},
    {false, text_ends_with, "AivKernel", {DUTY_DRIVER}},
    /* Expert parallelism, and LCCL. */
    {false, text_contains, "MoeDistributeDispatch", {DUTY_EXCHANGE}},
    {false, text_contains, "MoeDistributeCombine", {DUTY_EXCHANGE}},
    {false, text_starts_with, "Lccl", {DUTY_EXCHANGE}},
    {false, text_is_any_case, "kernel_aivec", {DUTY_EXCHANGE}},
    /* MC2. */
    {false, starts_with_any_case, "AllGatherMatmul", {DUTY_FUSED}},
    {false, starts_with_any_case, "MatmulReduceScatter", {DUTY_FUSED}},
    {false, starts_with_any_case, "MatmulAllReduce", {DUTY_FUSED}},
};

static struct kernel_family family_of(struct text name, bool is_gpu)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (families[i].is_gpu == is_gpu && families[i].fits(name, families[i].word)) {
            return families[i].family;
        }
    }
    return (struct kernel_family){DUTY_COMPUTING};
}

/* The types in a signature say nothing: any kernel may take an ncclDataType_t. */
struct kernel_family duty_of_gpu_name(struct text name)
{
    size_t size = 0;
    while (size < name.size && name.data[size] != '<' &&
           (name.data[size] != '(' || text_starts_with(text_skip(name, size), "(anonymous"))) {
        size++;
    }
    return family_of((struct text){name.data, size}, true);
}

enum kernel_duty duty_of_ascend_name(struct text name)
{
    return family_of(name, false).duty;
}

/* `known` holds one more than the duty of each string, or 0. */
static enum kernel_duty look_up(const struct capture *capture, uint8_t *known, uint32_t name)
{
    if (!known[name]) {
        known[name] = (uint8_t)(duty_of_ascend_name(capture_text(capture, name)) + 1);
    }
    return known[name] - 1;
}

void duty_assign(struct capture *capture)
{
    uint8_t *known = bulk_new(store_string_count(capture->store), sizeof *known);
    for (size_t i = 0; i < capture->kernels.count; i++) {
        struct kernel *kernel = &capture->kernels.items[i];
        if (kernel->duty == DUTY_COMPUTING &&
            (kernel->slice == NO_INDEX ||
             capture->slices.items[kernel->slice].role != ROLE_GPU_KERNEL)) {
            enum kernel_duty duty = look_up(capture, known, kernel->name);
            kernel->duty = duty != DUTY_COMPUTING ? duty : look_up(capture, known, kernel->op_type);
        }
    }
    bulk_free(known);
}
