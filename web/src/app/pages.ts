// The pages of a run, in the order of their tabs. A new page is one more entry.
import type { ComponentType } from "preact";
import { defineText } from "../kit/i18n";
import type { PageProps } from "../kit/types";
import { ArtifactsPage } from "../pages/artifacts/ArtifactsPage";
import { ClusterPage } from "../pages/cluster/ClusterPage";
import { CommunicationPage } from "../pages/communication/CommunicationPage";
import { ComparePage } from "../pages/compare/ComparePage";
import { IdlePage } from "../pages/idle/IdlePage";
import { KernelsPage } from "../pages/kernels/KernelsPage";
import { MemoryPage } from "../pages/memory/MemoryPage";
import { OperatorsPage } from "../pages/operators/OperatorsPage";
import { OverviewPage } from "../pages/overview/OverviewPage";
import { SqlPage } from "../pages/sql/SqlPage";
import { TimelinePage } from "../timeline";

export interface RunPage {
  /** Its name in the URL. */
  id: string;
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
  { id: "overview", tab: tab("Overview", "概览"), component: OverviewPage },
  {
    id: "timeline",
    tab: tab("Timeline", "时间线"),
    component: TimelinePage,
    applies: (props) => hasCapture(props) || props.artifacts.some((one) => one.has_timeline),
    fullWindow: true,
  },
  {
    id: "cluster",
    tab: tab("Cluster", "集群"),
    component: ClusterPage,
    applies: ({ captures }) => captures.length > 1,
  },
  {
    id: "communication",
    tab: tab("Communication", "通信"),
    component: CommunicationPage,
    ...ofOneCapture,
  },
  { id: "idle", tab: tab("Idle time", "空闲时间"), component: IdlePage, ...ofOneCapture },
  { id: "operators", tab: tab("Operators", "算子"), component: OperatorsPage, ...ofOneCapture },
  { id: "kernels", tab: tab("Kernels", "Kernel"), component: KernelsPage, ...ofOneCapture },
  { id: "memory", tab: tab("Memory", "内存"), component: MemoryPage, ...ofOneCapture },
  {
    id: "artifacts",
    tab: tab("Artifacts", "产物"),
    component: ArtifactsPage,
    applies: ({ artifacts }) => artifacts.length > 0,
  },
  { id: "compare", tab: tab("Compare", "对比"), component: ComparePage, applies: hasCapture },
  { id: "sql", tab: tab("SQL", "SQL"), component: SqlPage, applies: hasCapture },
];
