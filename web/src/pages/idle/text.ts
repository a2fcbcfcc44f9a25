import { term } from "../../components/Layout";
import { defineText } from "../../kit/i18n";

export const t = defineText(
  {
    title: "Idle time",
    lead: "Why the device had nothing to do.",
    idle: term(
      "Device idle",
      "Time within the steps with neither a kernel nor a communication operator running. The causes add up to it.",
    ),
    causes: {
      host: term(
        "Late launch",
        "The host had not launched the next task yet: it was busy in the operator or the Python code named.",
      ),
      synchronization: term(
        "Synchronisation",
        "The host waited for the device to drain, as after item() or a copy to the CPU, so nothing was queued.",
      ),
      compilation: term(
        "Compilation",
        "The host was compiling an operator before it could launch it.",
      ),
      data_loading: term("Data loading", "The host was waiting for the next batch."),
      garbage_collection: term("Garbage collection", "Python's collector had stopped the host."),
      graph_capture: term(
        "Graph capture",
        "The host was recording launches into a graph, so none of them ran. It is normally done once.",
      ),
      profiler: term(
        "Profiler",
        "The profiler itself stalled the host. The job does not lose this time when it runs without it.",
      ),
      unrecorded: term(
        "Not recorded",
        "The device only looks idle: it ran kernels whose records were lost, or work from before the profile.",
      ),
      copy: term(
        "Memory copy",
        "The device was copying memory, which does not count as computing.",
      ),
      stream_wait: term(
        "Stream wait",
        "The next task was launched, but waited for an event on another stream.",
      ),
      launch_overhead: term(
        "Launch overhead",
        "The next task was launched in time; this is the cost of starting it.",
      ),
      unknown: term(
        "Unknown",
        "The next task has no link to the host, or was launched long before it started. The profile does not show why.",
      ),
    },
    byStep: "Idle time per step",
    clickStep: "Click to list this step's gaps",
    culprits: "What kept the device waiting",
    culpritsNote: "Each has only the time that it ran. A row opens the gap with its longest part.",
    gaps: "Gaps",
    inSteps: (time: string) => `${time} between kernels of a step`,
    lastWait: term("Last wait", "The rank hung: after this no work reached its device."),
    gapsNote: "Each shows the culprit that has most of it.",
    culpritTime: term("Its share", "How much of the gap that culprit has."),
    partCount: term("Parts", "A gap is split among the things that ran during it."),
    parts: "Parts of gaps",
    partsNote: "Each is a stretch in which the device waited for one thing.",
    longestParts: "Its longest parts",
    cause: term("Cause"),
    allCauses: "All causes",
    culprit: term(
      "Waited for",
      "The operator, call or task that the device was waiting for. Time between operators has none.",
    ),
    callSite: term("Call site", "The line of Python that called it. It needs with_stack=True."),
    gapCount: term("Gaps"),
    none: "No idle time was found",
    neverIdle: "The device was busy from the first task of each step to the last.",
  },
  {
    title: "空闲时间",
    lead: "设备为什么无事可做。",
    idle: term(
      "设备空闲",
      "迭代内既没有 Kernel 也没有通信算子在执行的时间。各项原因之和等于该值。",
    ),
    causes: {
      host: term("下发滞后", "Host 尚未下发下一个任务：它正忙于所列的算子或 Python 代码。"),
      synchronization: term(
        "同步",
        "Host 在等待设备执行完毕（如调用 item() 或拷贝到 CPU），队列因此被排空。",
      ),
      compilation: term("算子编译", "Host 在下发算子之前正在编译它。"),
      data_loading: term("数据加载", "Host 在等待下一批数据。"),
      garbage_collection: term("垃圾回收", "Python 的垃圾回收暂停了 Host。"),
      graph_capture: term(
        "图捕获",
        "Host 正在把下发的任务记录到图中，这些任务并未执行。通常只发生一次。",
      ),
      profiler: term("Profiler 开销", "Profiler 自身使 Host 停顿。不采集时任务不会损失这段时间。"),
      unrecorded: term(
        "未记录",
        "设备只是看起来空闲：它在执行记录已丢失的 Kernel，或采集开始之前下发的任务。",
      ),
      copy: term("内存拷贝", "设备正在拷贝内存，这不计入计算时间。"),
      stream_wait: term("流间等待", "下一个任务已下发，但在等待另一条流上的事件。"),
      launch_overhead: term("启动开销", "下一个任务已及时下发，这是启动它的固有开销。"),
      unknown: term(
        "未知",
        "下一个任务没有关联到 Host，或下发后很久才启动，采集数据无法说明原因。",
      ),
    },
    byStep: "各迭代的空闲时间",
    clickStep: "点击以列出该迭代的空隙",
    culprits: "设备在等什么",
    culpritsNote: "每一项只计入它实际运行的时间。点击一行可打开其最长片段所在的空隙。",
    gaps: "空隙",
    inSteps: (time) => `其中 ${time} 在迭代内的 Kernel 之间`,
    lastWait: term("最后的等待", "该 Rank 卡住了：此后再没有任务到达设备。"),
    gapsNote: "每个空隙显示占时最多的等待对象。",
    culpritTime: term("其中占时", "该等待对象在这个空隙中所占的时间。"),
    partCount: term("片段数", "一个空隙按其间运行的内容拆分为若干片段。"),
    parts: "空隙的片段",
    partsNote: "每个片段内，设备只在等待一件事。",
    longestParts: "最长的片段",
    cause: term("原因"),
    allCauses: "全部原因",
    culprit: term("等待对象", "设备所等待的算子、调用或任务。算子之间的时间没有对应对象。"),
    callSite: term("调用位置", "调用它的 Python 代码行，需要 with_stack=True。"),
    gapCount: term("空隙数"),
    none: "未发现空闲时间",
    neverIdle: "每个迭代从第一个任务到最后一个任务，设备始终忙碌。",
  },
);
