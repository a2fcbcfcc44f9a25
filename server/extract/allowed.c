#include "allowed.h"

/* Those of the profilers' own labels, and of the annotations that the analyses read. */
static const char words[] =
    "ac acc accumulate activity aclnn ai aic aicpu aiv all alloc allocated allreduce alltoall "
    "analysis and annotation app ascend async attention attn autograd average backward bandwidth "
    "barrier batch broadcast bs buffer bwd cann capture category collective comms communication "
    "compile computing context copy core cp cpu cuda data dataloader datapipe ddr decode default "
    "dequeue device distributed dp driver dynamo e embd embedding end engine enqueue enumerate ep "
    "event execute exp expert extend false flow forward free freq from fsdp function fwd fwdbwd g "
    "gather "
    "gb gc generation gloo gpu grad gradient graph group hardware hbm hccl hccs hit host inner "
    "input instant iter iteration kb kernel launch layer linear llc loader loading main mb mem "
    "memcpy memory memset mhz mindspore mixed mlp mod model modulo moe mp ms mstx multi n nccl "
    "next "
    "nic none not npu op operator optimizer overhead overlap overlapped p parallel param pcie pg "
    "pipeline plane post pp prefill prepare process processing profiler pt python pytorch queue "
    "rank rate read receive record recv reduce region request reserved roce runtime s sample "
    "scatter send single sk sp spans sq sqsk sqsq start step steps stream sync target task tensor "
    "thread throughput time timed to tok token toks torch tp trace traces true tx undefined usage "
    "user "
    "value verify wait window with write zero";

bool allowed_word(struct text word)
{
    return text_is_among_any_case(word, words);
}

bool allowed_library(struct text path)
{
    static const char *const roots[] = {
        "accelerate/", "apex/",          "contextlib.py", "deepspeed/",       "megatron/",
        "mindspeed/",  "mindspeed_llm/", "mindspore/",    "multiprocessing/", "numpy/",
        "queue.py",    "runpy.py",       "selectors.py",  "sglang/",          "threading.py",
        "torch/",      "torch_npu/",     "torchvision/",  "transformers/",    "triton/",
        "vllm/",       "vllm_ascend/"};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (text_starts_with(path, roots[i])) {
            return true;
        }
    }
    return false;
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
