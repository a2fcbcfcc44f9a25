// The critical path, and the same after the changes that the URL holds.
import type {
  PathCategory,
  PathCause,
  PathName,
  PathRank,
  Prediction,
  WhatIfChange,
  WithPath,
} from "#api";
import { Strip } from "../../chart/Strip";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card, Metric, Metrics, Page } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { Table } from "../../components/Table";
import { words } from "../../components/words";
import { runPath, send } from "../../kit/api";
import { useFetch, useLoad } from "../../kit/fetch";
import { formatDuration, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { pageHref } from "../../kit/links";
import { setParams, useRoute } from "../../kit/router";
import type { Token } from "../../kit/theme";
import type { List, PageProps } from "../../kit/types";
import { structureTerms } from "../shared/structure";
import { Editor } from "./Editor";
import { changeOfRow, parseScenario, scenarioText, whatIfHref } from "./scenario";
import { causeName, t } from "./text";
import "./what_if.css";

const COLORS: Record<PathCause["cause"], Token> = {
  host: "pink",
  computing: "blue",
  copy: "green",
  communication: "orange",
  latency: "yellow",
  unknown: "grey",
};

function Causes({
  title,
  causes,
  steps,
}: {
  title: string;
  causes: readonly PathCause[];
  steps: number;
}) {
  const pieces = Object.entries(COLORS).map(([cause, color]) => ({
    name: causeName(cause),
    color,
    ns: (causes.find((one) => one.cause === cause)?.duration_ns ?? 0) / steps,
  }));
  return (
    <Card title={title}>
      <Strip label={title} pieces={pieces} />
    </Card>
  );
}

function Outcome({ prediction }: { prediction: Prediction }) {
  const { steps_ns, predicted_steps_ns, steps } = prediction;
  const time = (ns: number) => formatDuration(Math.round(ns / (steps ?? 1)));
  const notes = [
    prediction.includes_waiting && t.includesWaiting,
    prediction.is_uncertain && t.isUncertain,
    prediction.is_sample && t.isSample,
  ].filter(Boolean);
  return (
    <>
      <Metrics>
        <Metric term={t.now(!!steps)} value={time(steps_ns)} />
        <Metric term={t.predicted} value={time(predicted_steps_ns)} />
        <Metric
          term={t.gain}
          value={formatPercent(1 - predicted_steps_ns / steps_ns)}
          note={time(steps_ns - predicted_steps_ns)}
        />
      </Metrics>
      {notes.length > 0 && <p class="muted">{notes.join(" ")}</p>}
    </>
  );
}

export function WhatIfPage({ run: { id: run }, captures }: PageProps) {
  const changes = parseScenario(useRoute().params.get("changes"));
  const base = `${runPath(run)}/critical-path`;
  const path = useFetch<WithPath>(base, { limit: 1 }).data;
  const names = useFetch<List<PathName>>(`${base}/names`, { limit: 200 }).data;
  const prediction = useLoad(`${run} ${scenarioText(changes)}`, (signal) =>
    send<Prediction>("POST", `${runPath(run)}/what-if`, { changes }, signal),
  );
  const trying = (change: WhatIfChange | null) => change && whatIfHref(run, [...changes, change]);
  const onPath = {
    ...columnsOf<{ duration_ns: number }>().duration("duration_ns", t.onPath, { bar: true }),
    cell: (row: { duration_ns: number }) =>
      formatDuration(Math.round(row.duration_ns / (path?.steps ?? 1))),
    exact: undefined,
  };
  const limit = columnsOf<Prediction["limits"][number]>();
  const rank = columnsOf<PathRank>();
  const category = columnsOf<PathCategory>();
  const showPath = (
    <a
      class="button"
      href={pageHref(run, "timeline", {
        path: "critical",
        closed: captures.length > 1 ? captures[0]?.id : null,
      })}
    >
      {t.showPath}
    </a>
  );
  return (
    <Page title={t.title} lead={t.lead} controls={showPath}>
      <Loaded from={prediction}>{(loaded) => <Outcome prediction={loaded} />}</Loaded>
      <Editor
        changes={changes}
        matched={(!prediction.loading && prediction.data?.matched) || []}
        names={names?.items ?? []}
        onChange={(to) => setParams({ changes: scenarioText(to) })}
      />
      {path && <Causes title={t.before} causes={path.causes} steps={path.steps ?? 1} />}
      {prediction.data && changes.length > 0 && (
        <Causes
          title={t.after}
          causes={prediction.data.causes}
          steps={prediction.data.steps ?? 1}
        />
      )}
      {prediction.data && (
        <Card title={t.limits(changes.length > 0)}>
          <Table
            label={t.limits(changes.length > 0)}
            rows={prediction.data.limits}
            busy={prediction.loading}
            columns={[
              {
                ...limit.name("name", words.name),
                cell: (row) => row.name ?? causeName(row.cause),
              },
              limit.text("cause", t.cause, causeName),
              limit.text("rank", words.rank),
              onPath,
            ]}
            link={({ cause, name }) => trying(changeOfRow(cause, { name: name ?? undefined }))}
          />
        </Card>
      )}
      <div class="columns">
        <DataTable<PathCategory>
          id="categories"
          title={t.byCategory}
          path={`${base}/categories`}
          search={false}
          pageSize={10}
          columns={[
            category.text("cause", t.cause, causeName),
            category.text("category", t.category, (code) =>
              wordsFor(structureTerms.categories, code),
            ),
            onPath,
          ]}
          link={(row) => trying(changeOfRow(row.cause, { category: row.category ?? undefined }))}
          empty={null}
        />
        {captures.length > 1 && (
          <DataTable<PathRank>
            id="ranks"
            title={t.byRank}
            path={`${base}/ranks`}
            search={false}
            pageSize={10}
            columns={[
              rank.text("rank", words.rank),
              rank.text("cause", t.cause, causeName),
              onPath,
            ]}
            link={(row) =>
              trying(changeOfRow(row.cause, { ranks: row.rank === null ? undefined : [row.rank] }))
            }
            empty={null}
          />
        )}
      </div>
    </Page>
  );
}
