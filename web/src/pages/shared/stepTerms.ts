// The parts of a step's time: the same names and colours on every page.
import type { Part } from "../../chart/StackedBars";
import { term } from "../../components/Layout";
import { defineText } from "../../kit/i18n";
import { restNs, type StepTimes } from "./steps";

export const stepTerms = defineText(
  {
    wall: term(
      "Step time",
      "From the end of the previous step's work on the device to the end of this one's. A device's steps add up to its profiled time.",
    ),
    computing: term("Computing", "At least one kernel was running."),
    computingAlone: term("Computing", "A kernel was running, and no communication."),
    overlapped: term("Overlapped", "Communication that ran beside a kernel, and so cost no time."),
    exposed: term(
      "Exposed communication",
      "Communication with no kernel beside it. It includes waiting for other ranks, so the rank with the most is usually a victim.",
    ),
    free: term(
      "Idle",
      "Neither a kernel nor communication was running. The vendor's tools call it Free.",
    ),
    beforeStep: term(
      "Before the step",
      "The gap before a step's first task, where data loaders usually stall. It is part of the step's time, and is kept apart from its idle time.",
    ),
    rest: term(
      "Rest of the step",
      "What the other parts leave: the last wait of a rank that hung, a step with no device work, or work that no step launched. Negative where two steps' work overlaps.",
    ),
    bubble: term("Bubble", "Time in pipeline receives, waiting for the neighbouring stage."),
    preparing: term(
      "Preparing",
      "From the start of the step on the host to its first task on the device.",
    ),
  },
  {
    wall: term(
      "迭代耗时",
      "从上一个迭代的设备任务结束，到本迭代的设备任务结束。一个设备的各迭代之和等于其采集时长。",
    ),
    computing: term("计算", "至少有一个 Kernel 在执行。"),
    computingAlone: term("计算", "有 Kernel 在执行，且没有通信。"),
    overlapped: term("已掩盖通信", "与 Kernel 并行的通信，不占用额外时间。"),
    exposed: term(
      "未掩盖通信",
      "没有 Kernel 与之并行的通信。它包含等待其他 Rank 的时间，因此该值最大的 Rank 通常是受害者。",
    ),
    free: term("空闲", "既没有 Kernel 也没有通信在执行，即官方工具中的 Free。"),
    beforeStep: term(
      "迭代开始前",
      "迭代的第一个任务之前的空隙，数据加载的停顿通常发生在这里。它计入迭代耗时，但与迭代的空闲时间分开统计。",
    ),
    rest: term(
      "其余时间",
      "其他各部分之外的时间：卡死的 Rank 最后的等待、没有设备任务的迭代，或不属于任何迭代的任务。两个迭代的任务重叠时为负。",
    ),
    bubble: term("流水线空泡", "在流水线 receive 中等待相邻 Stage 的时间。"),
    preparing: term("准备", "从迭代在 Host 上开始，到它在设备上的第一个任务。"),
  },
);

/** The share of a step from which its rest is shown. */
const NOTABLE_SHARE = 0.0005;

export function hasRest(step: StepTimes): boolean {
  return Math.abs(restNs(step)) > NOTABLE_SHARE * step.wall_ns;
}

/** They add up to the time of each of these steps. */
export function stepParts(steps: readonly StepTimes[]): Part<StepTimes>[] {
  const rest: Part<StepTimes> = { term: stepTerms.rest, color: "pink", value: restNs };
  return [
    { term: stepTerms.beforeStep, color: "muted", value: (row) => row.before_step_ns },
    {
      term: stepTerms.computingAlone,
      color: "blue",
      value: (row) => row.computing_ns - row.overlapped_communication_ns,
    },
    { term: stepTerms.overlapped, color: "sky", value: (row) => row.overlapped_communication_ns },
    { term: stepTerms.exposed, color: "orange", value: (row) => row.exposed_communication_ns },
    { term: stepTerms.free, color: "grey", value: (row) => row.free_ns },
    ...(steps.some(hasRest) ? [rest] : []),
  ];
}
