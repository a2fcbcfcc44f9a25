/* advice.c - why a kernel is not fused, and what to change. */
#include "npuscope/artifact/task_study.h"

const char *const fusion_explanations[2][REASON_COUNT] = {
    {
        [REASON_UNSUPPORTED] = "Its binary has no entry that a super kernel can call.",
        [REASON_SIMT] = "It is a SIMT kernel, which a super kernel cannot run.",
        [REASON_DYNAMIC] = "Its task may be updated between replays.",
        [REASON_EXTERNAL] = "Its event is also used outside the model.",
        [REASON_RESET] = "An event's reset is never fused.",
        [REASON_VALUE_SYNC] = "It synchronizes through a memory word.",
        [REASON_DEFAULT_NODE] = "It is neither a kernel nor an event, such as a copy.",
        [REASON_IN_UNNAMED_SCOPE] = "It lies in an unnamed scope, which means: do not fuse.",
        [REASON_NOT_IN_SCOPE] = "The model has named scopes, and it lies outside all of them.",
        [REASON_TOO_MANY_SCOPES] = "Its scope came after the 1,024th name, and acts as unnamed.",
        [REASON_ISOLATED_EVENT] = "Its stream has only events in the scope.",
        [REASON_NO_TARGET] =
            "Its scope has no kernel task from which a super kernel can be launched.",
        [REASON_NO_RESOURCES] =
            "A stream of its scope has too few tasks to keep it in step with a super kernel.",
        [REASON_OTHER] = "The optimizer gives a reason that npuscope does not know.",
        [REASON_UNREACHED] = "Splitting stopped before it, or never settled.",
    },
    {
        [REASON_UNSUPPORTED] = "它的二进制没有可供 SuperKernel 调用的入口。",
        [REASON_SIMT] = "它是 SIMT Kernel，SuperKernel 无法运行。",
        [REASON_DYNAMIC] = "该任务可能在两次重放之间被更新。",
        [REASON_EXTERNAL] = "它的事件还被模型之外使用。",
        [REASON_RESET] = "事件的复位任务不会被融合。",
        [REASON_VALUE_SYNC] = "它通过内存值进行同步。",
        [REASON_DEFAULT_NODE] = "它既不是 Kernel 也不是事件，例如拷贝任务。",
        [REASON_IN_UNNAMED_SCOPE] = "它位于未命名的 scope 中，即被标记为不融合。",
        [REASON_NOT_IN_SCOPE] = "模型中存在命名 scope，而它不在任何一个之内。",
        [REASON_TOO_MANY_SCOPES] = "它的 scope 排在第 1,024 个名称之后，按未命名处理。",
        [REASON_ISOLATED_EVENT] = "它所在的 Stream 在该 scope 中只有事件任务。",
        [REASON_NO_TARGET] = "它的 scope 中没有可用来下发 SuperKernel 的 Kernel 任务。",
        [REASON_NO_RESOURCES] =
            "它的 scope 中某条 Stream 的任务太少，无法与 SuperKernel 保持同步。",
        [REASON_OTHER] = "优化器给出了 npuscope 不认识的原因。",
        [REASON_UNREACHED] = "切分在到达它之前就停止了，或始终没有收敛。",
    },
};

const char *const fusion_remedies[2][REASON_COUNT] = {
    {
        [REASON_UNSUPPORTED] =
            "Build the operator with SuperKernel support, or move it to the edge of its scope.",
        [REASON_SIMT] = "Use a variant that is not SIMT, or move it to the edge of its scope.",
        [REASON_DYNAMIC] =
            "Keep its arguments fixed across replays, or move it to the edge of its scope.",
        [REASON_EXTERNAL] = "Record and wait for the event within the captured model.",
        [REASON_RESET] = "Nothing, unless it stands between kernels: then move it after them.",
        [REASON_VALUE_SYNC] = "Use an event instead, or try valueBreakerBypass.",
        [REASON_DEFAULT_NODE] = "Move it out from between the kernels, or try taskBreakerBypass.",
        [REASON_IN_UNNAMED_SCOPE] = "If that is not intended, end the unnamed scope before it.",
        [REASON_NOT_IN_SCOPE] = "If that is not intended, widen a named scope over it.",
        [REASON_TOO_MANY_SCOPES] = "Reuse scope names: one for each kind of layer is enough.",
        [REASON_ISOLATED_EVENT] = "Make a kernel beside it fusible, or drop the event.",
        [REASON_NO_TARGET] = "Remove what cuts its scope short, or run its kernels on one stream.",
        [REASON_NO_RESOURCES] =
            "Remove what cuts its scope short, or run its kernels on one stream.",
        [REASON_OTHER] = "See sk_fusion_fail_reasons.log.",
        [REASON_UNREACHED] = "Look for a wait whose notify comes later or lies in another scope.",
    },
    {
        [REASON_UNSUPPORTED] = "请以支持 SuperKernel 的方式编译该算子，或将它移到 scope 的边界。",
        [REASON_SIMT] = "请改用非 SIMT 的实现，或将它移到 scope 的边界。",
        [REASON_DYNAMIC] = "请让它的参数在各次重放中保持不变，或将它移到 scope 的边界。",
        [REASON_EXTERNAL] = "请在捕获的模型内部完成该事件的记录与等待。",
        [REASON_RESET] = "通常无需处理；若它夹在 Kernel 之间，请将它后移。",
        [REASON_VALUE_SYNC] = "请改用事件同步，或尝试 valueBreakerBypass。",
        [REASON_DEFAULT_NODE] = "请将它从 Kernel 之间移开，或尝试 taskBreakerBypass。",
        [REASON_IN_UNNAMED_SCOPE] = "若非有意为之，请在它之前结束该未命名 scope。",
        [REASON_NOT_IN_SCOPE] = "若非有意为之，请扩大命名 scope 以包含它。",
        [REASON_TOO_MANY_SCOPES] = "请复用 scope 名称：每类层用一个名称即可。",
        [REASON_ISOLATED_EVENT] = "请让它旁边的 Kernel 可融合，或去掉该事件。",
        [REASON_NO_TARGET] = "请消除截断该 scope 的因素，或把其中的 Kernel 放到同一条 Stream 上。",
        [REASON_NO_RESOURCES] =
            "请消除截断该 scope 的因素，或把其中的 Kernel 放到同一条 Stream 上。",
        [REASON_OTHER] = "请查看 sk_fusion_fail_reasons.log。",
        [REASON_UNREACHED] = "请排查 notify 出现得更晚或位于其他 scope 的 wait。",
    },
};
