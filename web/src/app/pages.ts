// The pages of a run, in the order of their tabs. A new page is one more entry.
import type { ComponentType } from "preact";
import { defineText } from "../kit/i18n";
import type { PageProps } from "../kit/types";
import { ArtifactsPage } from "../pages/artifacts/ArtifactsPage";
import { hasArtifact } from "../pages/artifacts/kinds";
import { ClusterPage } from "../pages/cluster/ClusterPage";
import { CommunicationPage } from "../pages/communication/CommunicationPage";
import { ComparePage } from "../pages/compare/ComparePage";
import { EfficiencyPage } from "../pages/efficiency/EfficiencyPage";
import { HangPage } from "../pages/hang/HangPage";
import { IdlePage } from "../pages/idle/IdlePage";
import { KernelsPage } from "../pages/kernels/KernelsPage";
import { MemoryPage } from "../pages/memory/MemoryPage";
import { ModelPage } from "../pages/model/ModelPage";
import { OperatorsPage } from "../pages/operators/OperatorsPage";
import { OverviewPage } from "../pages/overview/OverviewPage";
import { ParallelismPage } from "../pages/parallelism/ParallelismPage";
import { hasReplay } from "../pages/shared/captures";
import { SqlPage } from "../pages/sql/SqlPage";
import { WhatIfPage } from "../pages/what_if/WhatIfPage";
import { TimelinePage } from "../timeline";

const ask = (en: string, question: string, zh: string, asked: string) =>
  defineText({ label: en, question }, { label: zh, question: asked });

/** A question that only one page answers goes by that page's name. */
export const QUESTIONS = {
  change: ask("Overview", "What should I change?", "概览", "应该改什么？"),
  when: ask("Timeline", "What ran when?", "时间线", "何时执行了什么？"),
  computing: ask("Computing", "What does the device compute?", "计算", "设备在计算什么？"),
  waiting: ask("Waiting", "What does it wait for?", "等待", "设备在等待什么？"),
  memory: ask("Memory", "What fills the memory?", "内存", "内存被什么占用？"),
  more: ask("Explore", "What changed, and what else is here?", "探索", "有何变化，还有哪些数据？"),
};

export interface RunPage {
  /** Its name in the URL. */
  id: string;
  question: keyof typeof QUESTIONS;
  tab: Readonly<{ label: string }>;
  component: ComponentType<PageProps>;
  /** Whether this run has the page; by default every run does. */
  applies?: (props: PageProps) => boolean;
  /** It shows one capture, so the chosen one comes along from other such pages. */
  perCapture?: boolean;
  /** It fills the window and handles scrolling, `/` and `?` itself. */
  fullWindow?: boolean;
}

const tab = (en: string, zh: string) => defineText({ label: en }, { label: zh });
const hasCapture = ({ captures }: PageProps) => captures.length > 0;
const ofOneCapture = { applies: hasCapture, perCapture: true };

export const PAGES: readonly RunPage[] = [
  { id: "overview", question: "change", tab: tab("Overview", "概览"), component: OverviewPage },
  {
    id: "what-if",
    question: "change",
    tab: tab("What if", "假设分析"),
    component: WhatIfPage,
    applies: ({ captures }) => captures.some(hasReplay),
  },
  {
    id: "timeline",
    question: "when",
    tab: tab("Timeline", "时间线"),
    component: TimelinePage,
    applies: (props) => hasCapture(props) || props.artifacts.some((one) => one.has_timeline),
    fullWindow: true,
  },
  {
    id: "model",
    question: "computing",
    tab: tab("Model", "模型"),
    component: ModelPage,
    ...ofOneCapture,
  },
  {
    id: "efficiency",
    question: "computing",
    tab: tab("Efficiency", "效率"),
    component: EfficiencyPage,
    ...ofOneCapture,
  },
  {
    id: "operators",
    question: "computing",
    tab: tab("Operators", "算子"),
    component: OperatorsPage,
    ...ofOneCapture,
  },
  {
    id: "kernels",
    question: "computing",
    tab: tab("Kernels", "Kernel"),
    component: KernelsPage,
    ...ofOneCapture,
  },
  {
    id: "hang",
    question: "waiting",
    tab: tab("Hang", "卡死"),
    component: HangPage,
    applies: (props) => hasArtifact(props, "flight_record"),
  },
  {
    id: "idle",
    question: "waiting",
    tab: tab("Idle time", "空闲时间"),
    component: IdlePage,
    ...ofOneCapture,
  },
  {
    id: "communication",
    question: "waiting",
    tab: tab("Communication", "通信"),
    component: CommunicationPage,
    ...ofOneCapture,
  },
  {
    id: "cluster",
    question: "waiting",
    tab: tab("Cluster", "集群"),
    component: ClusterPage,
    applies: ({ captures }) => captures.length > 1,
  },
  {
    id: "parallelism",
    question: "waiting",
    tab: tab("Parallelism", "并行"),
    component: ParallelismPage,
    applies: hasCapture,
  },
  {
    id: "memory",
    question: "memory",
    tab: tab("Memory", "内存"),
    component: MemoryPage,
    perCapture: true,
    applies: (props) => hasCapture(props) || hasArtifact(props, "memory_snapshot"),
  },
  {
    id: "compare",
    question: "more",
    tab: tab("Compare", "对比"),
    component: ComparePage,
    applies: hasCapture,
  },
  { id: "sql", question: "more", tab: tab("SQL", "SQL"), component: SqlPage, applies: hasCapture },
  {
    id: "artifacts",
    question: "more",
    tab: tab("Artifacts", "产物"),
    component: ArtifactsPage,
    applies: ({ artifacts }) => artifacts.length > 0,
  },
];
