// A SuperKernel dump or an ACL graph dump: its figures, its streams, and what was not fused.
import { useEffect, useMemo } from "preact/hooks";
import type { TaskGraphDrawing } from "#api";
import { Swatch } from "../../chart/Chart";
import { Segmented } from "../../components/Controls";
import { Badge, Card } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { useFetch } from "../../kit/fetch";
import { formatDuration } from "../../kit/format";
import { language } from "../../kit/i18n";
import { timelineHref } from "../../kit/links";
import { hrefWith, setParams, useRoute } from "../../kit/router";
import type { ArtifactProps } from "../../kit/types";
import { at, itemOf, nameOf, placeOf, type Shape, shapeOf } from "./graph";
import { Lanes } from "./Lanes";
import { SHAPE_COLORS } from "./paint";
import { AclSummary, FusionSummary, WHAT_IFS } from "./Summary";
import { Tables } from "./Tables";
import { t } from "./text";
import "./task_graph.css";

const CARD_ID = "task-graph";

interface GraphProps {
  run: string;
  drawing: TaskGraphDrawing;
  isAcl: boolean;
}

function Task({ run, drawing, isAcl, place }: GraphProps & { place: number }) {
  const { nodes, profile } = drawing;
  const shape = shapeOf(drawing, place);
  const reason = drawing.reasons[at(nodes.reason, place)];
  const [notify, scope] = [at(nodes.notify, place), at(nodes.scope, place)];
  const [total, slice] = [at(nodes.total_ns, place), at(nodes.slice, place)];
  const blocks = at(nodes.blocks, place);
  const notifyItem = notify >= 0 && itemOf(drawing, notify, isAcl);
  return (
    <>
      <strong>{nameOf(drawing, place) || t.shapes[shape]}</strong>
      {nameOf(drawing, place) && <Badge>{t.shapes[shape]}</Badge>}
      <span>{t.task(itemOf(drawing, place, isAcl))}</span>
      {blocks > 0 && <span>{`${drawing.names[at(nodes.kind, place)]}, ${t.blocks(blocks)}`}</span>}
      {scope >= 0 && <span>{t.scope(scope)}</span>}
      {notifyItem && (
        <span>
          {t.waitsFor}
          <a href={hrefWith({ item: notifyItem })}>{t.task(notifyItem)}</a>
        </span>
      )}
      {profile && total >= 0 && (
        <a href={timelineHref(run, { capture: profile.capture, slice: slice < 0 ? null : slice })}>
          {t.measured(formatDuration(total))}
        </a>
      )}
      {shape === "w" && notify < 0 && <p>{t.unpaired}</p>}
      {shape === "b" && <p class="danger">{t.neverPasses}</p>}
      {reason && (
        <p>
          {reason.explanation} {reason.remedy} <span class="muted">{reason.code}</span>
        </p>
      )}
    </>
  );
}

function Legend({ drawing }: { drawing: TaskGraphDrawing }) {
  const shapes = Object.keys(SHAPE_COLORS) as Shape[];
  const shown = useMemo(() => shapes.filter((s) => drawing.nodes.shape.includes(s)), [drawing]);
  return (
    <div class="task-graph-row muted">
      {shown.map((shape) => (
        <span key={shape}>
          <Swatch color={SHAPE_COLORS[shape]} />
          {t.shapes[shape]}
        </span>
      ))}
    </div>
  );
}

function GraphCard(props: GraphProps) {
  const { drawing, isAcl } = props;
  const { params } = useRoute();
  const item = params.get("item");
  const selected = useMemo(() => placeOf(drawing, item), [drawing, item]);
  useEffect(() => {
    if (item) document.getElementById(CARD_ID)?.scrollIntoView({ block: "nearest" });
  }, [item]);
  const stages = drawing.has_updated && !drawing.is_what_if && (
    <Segmented
      label={t.graph}
      value={params.get("graph") === "after" ? "after" : "before"}
      choices={[
        ["before", t.before],
        ["after", t.after],
      ]}
      onChange={(stage) => setParams({ graph: stage === "after" ? stage : null, view: null })}
    />
  );
  const select = (place: number | null) =>
    setParams({ item: place === null ? null : itemOf(drawing, place, isAcl) }, { replace: true });
  return (
    <Card id={CARD_ID} title={t.graph} note={t.graphNote} controls={stages}>
      {drawing.streams.length === 0 ? (
        <Empty title={t.empty} />
      ) : (
        <Lanes graph={drawing} selected={selected} onSelect={select} />
      )}
      <Legend drawing={drawing} />
      <div class="task-graph-row divided" role="status">
        {selected === null ? (
          <span class="muted">{isAcl ? t.aclHint : t.hint}</span>
        ) : (
          <Task {...props} place={selected} />
        )}
      </div>
    </Card>
  );
}

export default function TaskGraphPage({ run, artifact, path }: ArtifactProps) {
  const { params } = useRoute();
  const isAcl = artifact.kind === "acl_graph";
  const query = {
    ...Object.fromEntries(WHAT_IFS.map((key) => [key, params.get(key)])),
    lang: language.value,
  };
  const base = `${path}/task-graph`;
  const fetched = useFetch<TaskGraphDrawing>(`${base}/drawing`, {
    ...query,
    graph: params.get("graph"),
  });
  return (
    <Loaded from={fetched}>
      {(drawing) => (
        <>
          {isAcl ? <AclSummary drawing={drawing} /> : <FusionSummary drawing={drawing} />}
          <GraphCard run={run.id} drawing={drawing} isAcl={isAcl} />
          {!isAcl && <Tables drawing={drawing} path={base} query={query} />}
        </>
      )}
    </Loaded>
  );
}
