// The kinds of artifact. Each one's page is loaded when it is first opened.
import type { ComponentType } from "preact";
import { defineText } from "../../kit/i18n";
import type { ArtifactProps, PageProps } from "../../kit/types";

interface Kind {
  name: Readonly<{ label: string }>;
  load: () => Promise<{ default: ComponentType<ArtifactProps> }>;
}

function kind(en: string, zh: string, load: Kind["load"]): Kind {
  return { name: defineText({ label: en }, { label: zh }), load };
}

const taskGraph = () => import("../task_graph/TaskGraphPage");
const opGraph = () => import("../op_graph/OpGraphPage");

export const KINDS: Readonly<Record<string, Kind>> = {
  kernel_object: kind(
    "Kernel object",
    "Kernel 目标文件",
    () => import("../kernel_files/ObjectPage"),
  ),
  kernel_companion: kind(
    "Kernel description",
    "Kernel 描述文件",
    () => import("../kernel_files/CompanionPage"),
  ),
  saved_launch: kind(
    "Saved launch",
    "已保存的启动",
    () => import("../kernel_files/SavedLaunchPage"),
  ),
  op_profile: kind("Operator profile", "算子性能数据", () => import("../op_profile/OpProfilePage")),
  simulation: kind("Simulation", "仿真结果", () => import("../simulation/SimulationPage")),

  task_graph: kind("SuperKernel task graph", "SuperKernel 任务图", taskGraph),
  acl_graph: kind("ACL graph", "ACL 图", taskGraph),

  op_graph: kind("Operation graph", "计算图", opGraph),
  op_run: kind("Operation graph run", "计算图运行记录", opGraph),
  op_topology: kind("Task topology", "任务拓扑", opGraph),
  pass_diff: kind("Pass difference", "Pass 前后差异", opGraph),

  memory_snapshot: kind("Allocator snapshot", "内存分配器快照", () => import("../memory/Snapshot")),
  flight_record: kind("Flight record", "Flight Recorder 记录", () => import("../hang/Entries")),
};

export function hasArtifact({ artifacts }: PageProps, code: string): boolean {
  return artifacts.some(({ kind, error }) => kind === code && !error);
}

export function kindName(code: string): string {
  return KINDS[code]?.name.label ?? code;
}
