#include "allowed.h"

#include <ctype.h>

/* Those of the profilers' own labels, of the annotations that the analyses read, and of the
 * classes of common modules and optimizers. */
static const char words[] =
    "ac acc accumulate aclnn activity adagrad adam adaptive ai aic aicpu aiv alex all alloc "
    "allocated allreduce alltoall analysis and annotation app ascend async attention attn autograd "
    "average avg b backward bandwidth barrier base basic batch bert block broadcast bs buffer "
    "built bwd cann capture category causal checkpoint classification coalesced collect collective "
    "column combine comms communication compile computing context conv copy core cp cpu cross cuda "
    "d data dataloader datapipe ddr decode decoder deepseek default dense dequeue device dispatch "
    "distributed dp driver dropout dynamo e embd embedding encoder end engine enqueue entropy "
    "enumerate ep event execute exp expert extend f false flow for forward free freq from fsdp "
    "fully function fused fwd fwdbwd g gather gb gc gelu generation gloo gpt gpu grad gradient "
    "graph group hardware hbm hccl hccs head hit host identity in inner input instant intermediate "
    "iter iteration kb kernel lamb launch layer linear llama llc lm loader loading logits loss lu "
    "main max mb mem memcpy memory memset merged method mhz mindspore mixed mixtral mlp mod model "
    "module modulo moe mp ms mstx multi muon n nccl net next nic nn none norm not npu object of "
    "oop op operator optimizer output overhead overlap overlapped p parallel param pcie pg "
    "pipeline plane pool post pp pre prefill prepare process processing processor profiler pt "
    "python pytorch qkv queue qwen rank rate re read receive record recv reduce region request res "
    "reserved rms roce rotary router row runtime s sample sampler scatter self send sequential sgd "
    "sharded si single sk softmax sp spans sq sqsk sqsq start step steps stream sync target task "
    "tensor thread throughput time timed to tok token toks torch tp trace traces transformer true "
    "tx type undefined usage user v value verify vocab wait window with wrapper write x zero";

bool allowed_word(struct text word)
{
    return text_is_among_any_case(word, words);
}

static bool is_at(struct text text, size_t at, int (*is_of_class)(int))
{
    return at < text.size && is_of_class((unsigned char)text.data[at]);
}

/* Four numbers joined by any of `joints`, as in IPv4 or a host's name; or IPv6 or Ethernet. */
static bool holds_address(struct text text, const char *joints)
{
    int marks = 0;
    int colons = 0;
    for (size_t at = 0; at < text.size && marks < 3 && colons < 4; at++) {
        unsigned char c = text.data[at];
        bool is_joint =
            c && strchr(joints, c) && is_at(text, at - 1, isdigit) && is_at(text, at + 1, isdigit);
        marks = is_joint ? marks + 1 : isdigit(c) ? marks : 0;
        colons = c == ':' ? colons + 1 : isxdigit(c) ? colons : 0;
    }
    return marks == 3 || colons == 4;
}

/* A slash may only join two words, as in GB/s or a MindSpore scope. */
bool allowed_code(struct text text)
{
    for (size_t at = 0; at < text.size; at++) {
        unsigned char c = text.data[at];
        if (c >= 0x7F || c == '\\' || c == '~' || (c == '/' && !is_at(text, at - 1, isalnum))) {
            return false;
        }
    }
    return !holds_address(text, ".-");
}

/* "Norm" is a word of "LayerNorm" and of "RMSNorm". */
static bool starts_word(struct text text, size_t at)
{
    return is_at(text, at, isupper) &&
           (is_at(text, at - 1, islower) || is_at(text, at + 1, islower));
}

bool allowed_label(struct text text)
{
    for (size_t at = 0, end = 1; at < text.size; at = end++) {
        if (is_at(text, at, isalpha)) {
            while (is_at(text, end, isalpha) && !starts_word(text, end)) {
                end++;
            }
            if (!allowed_word((struct text){text.data + at, end - at})) {
                return false;
            }
        }
    }
    /* Two colons may be those of a short IPv6 address. */
    return allowed_code(text) && !holds_address(text, "._-") && !text_contains(text, "::");
}

static bool is_identifier(struct text text)
{
    size_t at = 0;
    while (at < text.size && (is_at(text, at, isalnum) || text.data[at] == '_')) {
        at++;
    }
    return at > 0 && at == text.size;
}

bool allowed_operator(struct text text)
{
    static const char *const starts[] = {
        "_C::",         "_C_ascend::", "_C_cache_ops::", "_c10d_functional::",
        "aclnn",        "aiter::",     "atb::",          "aten::",
        "c10d::",       "fbgemm::",    "FSDP::",         "Hccl",
        "inductor::",   "npu::",       "prim::",         "prims::",
        "sgl_kernel::", "sglang::",    "symm_mem::",     "torch::autograd::",
        "vllm::"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (text_starts_with(text, starts[i]) &&
            is_identifier(text_skip(text, strlen(starts[i])))) {
            return true;
        }
    }
    /* Autograd numbers its own nodes, and not those of a user's functions. */
    bool is_node = is_at(text, 0, isupper) && is_identifier(text) &&
                   (text_ends_with(text, "Backward0") || text_ends_with(text, "Backward1"));
    return is_node || text_is(text, "empty_tensor") || allowed_label(text);
}

enum library allowed_library(struct text path)
{
    struct text root = {0};
    text_split(&path, '/', &root);
    return text_is_among_any_case(
               root,
               "accelerate apex contextlib.py mindspore multiprocessing numpy queue.py runpy.py "
               "selectors.py threading.py torch torch_npu torchvision triton")
               ? LIBRARY_PLAIN
           : path.size > 0 &&
                   text_is_among_any_case(root, "deepspeed megatron mindspeed mindspeed_llm sglang "
                                                "transformers vllm vllm_ascend")
               ? LIBRARY_EDITED
               : LIBRARY_NONE;
}

/* Each key stands between two bars. */
static const char code_keys[] =
    /* Ascend's events. */
    "|Batch Id|Fwd thread id|Input Dims|Input type|Model Id|Physic Stream Id|Sequence number"
    "|Stream Id|Subtask Id|Task Id|Task Type|alg_type|bandwidth(GB/s)|connection_id|context id"
    "|correlation_id|count|data type|data_type|dst rank|duration estimated(us)|event_type|flops"
    "|level|link type|mark_id|model id|notify_id|operation|rank_size|relay|retry|size(B)|size(Byte)"
    "|src rank|stream id|task id|task type|transport type"
    /* Kineto's. */
    "|Bytes|Collective name|Device Id|Device Type|Dst Rank|External id|Group size|In msg nelems"
    "|Input Strides|Out msg nelems|Process Group Ranks|Seq|Src Rank|Total Allocated|Total Reserved"
    "|block|bytes|correlation|cuda_sync_kind|device|dtype|external id|grid|registers per thread"
    "|shared memory|stream|wait_on_cuda_event_id|wait_on_cuda_event_record_corr_id|wait_on_stream"
    /* Settings. */
    "|MonotonicTimeEnd|_aic_metrics|_export_type|_l2_cache|_profiler_level|active|activities"
    "|backend|cann_version|collectionTimeEnd|common_config|config|context_parallel_size"
    "|data_parallel_size|end_info|experimental_config|expert_model_parallel_size|nccl_version"
    "|pg_config|pg_count|pg_size|pipeline_model_parallel_size|profile_memory|rank|rank_id|ranks"
    "|record_shapes|repeat|schedule|sequence_parallel|skip_first|tensor_model_parallel_size"
    "|torch_npu_version|virtual_pipeline_model_parallel_size|wait|warmup|with_flops|with_modules"
    "|with_stack|world_size|";
static const char label_keys[] =
    "|Concrete Inputs|Process Group Description|Process Group Name|pg_desc|pg_name|";

static bool is_listed(struct text key, const char *list)
{
    struct text rest = text_of(list + 1);
    for (struct text listed; text_split(&rest, '|', &listed);) {
        if (text_equals(listed, key)) {
            return true;
        }
    }
    return false;
}

bool allowed_key(struct text key, enum text_kind *kind)
{
    *kind = text_is(key, "Call stack")   ? TEXT_STACK
            : is_listed(key, label_keys) ? TEXT_LABEL
                                         : TEXT_CODE;
    return *kind != TEXT_CODE || is_listed(key, code_keys);
}
