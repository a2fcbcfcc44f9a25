// The list of runs, and the way in for new ones.

import { useEffect, useState } from "preact/hooks";
import { Snippet } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable, type Filter } from "../../components/DataTable";
import { Badge, type Tone } from "../../components/Layout";
import { Empty } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { apiUrl, getAll } from "../../kit/api";
import { describeFailure } from "../../kit/failures";
import { useLoad } from "../../kit/fetch";
import { formatCount, formatInstant } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { pageHref } from "../../kit/links";
import { hrefWith, useRoute } from "../../kit/router";
import { can } from "../../kit/session";
import { useStore } from "../../kit/store";
import type { Run, RunState } from "../../kit/types";
import { CompareLink, TrendLink } from "../compare/Links";
import { labelList } from "./labels";
import { type Action, ActionDialog, RunActions } from "./RunActions";
import { isBusy, noteRunChange, runChanges } from "./run";
import { t } from "./text";
import { Uploader } from "./Uploader";
import "./runs.css";

const BUSY_POLL_MS = 700;
/** Runs also arrive from curl and from other people. */
const IDLE_POLL_MS = 4000;

const TONES: Record<RunState, Tone> = {
  receiving: "accent",
  queued: "muted",
  running: "accent",
  ready: "good",
  failed: "danger",
  cancelled: "muted",
};

function State({ run }: { run: Run }) {
  return (
    <span class="inline">
      <Badge tone={TONES[run.state]}>{wordsFor(t.states, run.state)}</Badge>
      {run.state === "running" && (
        <progress aria-label={t.states.running} value={run.progress ?? 0} />
      )}
      {run.state === "ready" && run.warnings.length > 0 && (
        <span class="muted">{t.warnings(run.warnings.length)}</span>
      )}
    </span>
  );
}

const LABEL_FILTER = "runs.label";

function Labels({ run }: { run: Run }) {
  return (
    <span class="inline run-labels">
      {run.baselines.map((name) => (
        <Badge key={name} tone="accent">
          {t.baseline(name)}
        </Badge>
      ))}
      {run.kept && <Badge tone="good">{t.kept}</Badge>}
      {labelList(run.labels).map((label) => (
        <a key={label} href={hrefWith({ [LABEL_FILTER]: label, "runs.page": null })}>
          <Badge>{label}</Badge>
        </a>
      ))}
      {run.note_count > 0 && <span class="muted">{t.notes(run.note_count)}</span>}
    </span>
  );
}

/** Offers every run's labels. They are asked for again when those of the rows change. */
function useLabelFilter(shown: Run[]): Filter[] {
  const chosen = useRoute().params.get(LABEL_FILTER);
  const seen = [...new Set(shown.flatMap((run) => labelList(run.labels)))].sort();
  const all = useLoad(JSON.stringify(seen), (signal) =>
    getAll<{ label: string }>("/labels", {}, signal),
  );
  const labels = new Set(all.data?.map(({ label }) => label) ?? seen);
  if (chosen) labels.add(chosen);
  const choices = [...labels].sort().map((label) => [label, label] as const);
  return labels.size > 0 ? [{ key: "label", all: t.allLabels, choices }] : [];
}

function columns(onAction: (action: Action) => void): Column<Run>[] {
  const column = columnsOf<Run>();
  return [
    column.name("name", words.name),
    { key: "labels", term: t.labels, unsorted: true, cell: (run) => <Labels run={run} /> },
    {
      key: "state",
      term: words.state,
      cell: (run) => <State run={run} />,
      exact: (run) => (run.error ? describeFailure(run.error) : undefined),
    },
    {
      ...column.count("capture_count", t.captures),
      cell: ({ capture_count: count }) => (
        <>
          {formatCount(count)}
          <span class="run-unit"> {t.captureUnit(count)}</span>
        </>
      ),
    },
    column.bytes("size_bytes", words.size),
    {
      key: "created_ns",
      term: t.created,
      kind: "number",
      cell: (run) => formatInstant(run.created_ns),
    },
    {
      key: "actions",
      term: [""],
      kind: "number",
      unsorted: true,
      cell: (run) => (
        <span class="inline">
          <CompareLink run={run} />
          <RunActions run={run} onAction={onAction} />
        </span>
      ),
    },
  ];
}

function NoRuns() {
  if (!can("editor")) return <Empty icon="folder" title={t.none} />;
  const url = new URL(apiUrl("/runs", { name: "my-run", wait: true }), document.baseURI);
  return (
    <Empty icon="folder" title={t.none}>
      {t.noneHow}
      <Snippet text={`tar czf - -C ./profiling . |\n  curl -X POST -T - '${url}'`} />
    </Empty>
  );
}

export function RunsPage() {
  const version = useStore(runChanges);
  const [shown, setShown] = useState<Run[]>([]);
  const anyBusy = shown.some(isBusy);
  const labelFilter = useLabelFilter(shown);
  const label = useRoute().params.get(LABEL_FILTER);
  const [action, setAction] = useState<Action>();
  useEffect(() => {
    const poll = () => document.hidden || noteRunChange();
    const timer = setInterval(poll, anyBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
    return () => clearInterval(timer);
  }, [anyBusy]);

  return (
    <div class="page runs">
      <h1 class="visually-hidden">{words.runs}</h1>
      {can("editor") && <Uploader receiving={shown.filter(({ state }) => state === "receiving")} />}
      <DataTable<Run>
        id="runs"
        title={words.runs}
        path="/runs"
        sort="-created_ns"
        search={t.search}
        filters={[
          ...labelFilter,
          { key: "state", all: words.allStates, choices: Object.entries(t.states) },
        ]}
        controls={shown.length > 1 && <TrendLink label={label} />}
        columns={columns(setAction)}
        link={(run) => pageHref(run.id, "overview")}
        version={version}
        onRows={setShown}
        empty={<NoRuns />}
      />
      {action && <ActionDialog {...action} onClose={() => setAction(undefined)} />}
    </div>
  );
}
