// The run across its ranks.
import { Segmented } from "../../components/Controls";
import { Page } from "../../components/Layout";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { pageHref } from "../../kit/links";
import { navigate } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { Exports } from "../shared/Exports";
import { useChoice } from "../shared/Scope";
import { Clocks } from "./Clocks";
import { Groups } from "./Groups";
import { Ranks } from "./Ranks";
import { t } from "./text";
import "./cluster.css";

const VIEWS = ["ranks", "groups", "clocks"] as const;

const EXPORTS = [
  "cluster_step_trace_time.csv",
  "communication_group.json",
  "cluster_communication.json",
  "cluster_communication_matrix.json",
];

export function ClusterPage({ run }: PageProps) {
  const show = useChoice("show", VIEWS);
  const View = { ranks: Ranks, groups: Groups, clocks: Clocks }[show];
  const chooser = (
    <Segmented
      label={words.view}
      value={show}
      choices={VIEWS.map((view) => [view, t.views[view]])}
      onChange={(to) => navigate(pageHref(run.id, "cluster", { show: to }))}
    />
  );
  return (
    <Page title={t.title} lead={t.leads[show]} controls={chooser}>
      <View run={run.id} />
      <Exports path={runPath(run.id)} files={EXPORTS} />
    </Page>
  );
}
