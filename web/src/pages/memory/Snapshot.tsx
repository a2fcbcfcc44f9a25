// One device of one allocator snapshot: by default one that ran out, or else the fullest.
import type { RunSnapshot, SnapshotFailure, SnapshotPoint } from "#api";
import { Segmented } from "../../components/Controls";
import { Card, Metric, Metrics } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { artifactPath, runPath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import { formatBytes, formatCount, signed } from "../../kit/format";
import { useRoute } from "../../kit/router";
import type { ArtifactProps } from "../../kit/types";
import { FindingsAbout } from "../overview/FindingList";
import { setScope, useChoice } from "../shared/Scope";
import { Levels } from "./Levels";
import { FlameGraph, SegmentMap } from "./Pictures";
import { Changes, Fullest, Growth, Sites } from "./SnapshotTables";
import { s } from "./snapshotText";
import { t } from "./text";

function Curve({ path, figures }: { path: string; figures: RunSnapshot }) {
  const { device, peak_event, history } = figures;
  const failure = useFetchAll<SnapshotFailure>(`${path}/failures`, { device }).data?.at(-1);
  return (
    <Card title={t.curve} note={s.history[history]}>
      <Loaded from={useFetchAll<SnapshotPoint>(`${path}/curve`, { device })}>
        {(points) => (
          <Levels
            points={points.map((point) => [point.event, point.live_bytes, point.reserved_bytes])}
            ends={[0, points.at(-1)?.event ?? 0]}
            marks={[
              [peak_event, t.peak],
              ...(failure ? [[failure.event, s.moments.out_of_memory] as const] : []),
            ]}
            tick={formatCount}
            title={(event) => s.event(formatCount(event))}
            inputs={[points, failure]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Device({ run, figures }: { run: string; figures: RunSnapshot }) {
  const { artifact, device } = figures;
  const path = `${artifactPath(run, artifact)}/snapshot`;
  const moments = figures.out_of_memory_count
    ? (["out_of_memory", "peak", "end"] as const)
    : (["peak", "end"] as const);
  const at = useChoice<keyof typeof s.moments>("at", moments);
  const query = { device, at };
  return (
    <>
      <Metrics>
        <Metric term={words.device} value={device} note={figures.path} />
        <Metric term={t.peakAllocated} value={formatBytes(figures.peak_live_bytes)} />
        <Metric term={t.peakReserved} value={formatBytes(figures.peak_reserved_bytes)} />
        <Metric term={s.stranded} value={formatBytes(figures.stranded_bytes)} />
        <Metric term={t.growth} value={signed(formatBytes)(figures.growth_per_step_bytes)} />
      </Metrics>
      <Curve path={path} figures={figures} />
      <div class="page-header">
        <Segmented
          label={s.moment}
          value={at}
          choices={moments.map((moment) => [moment, s.moments[moment]])}
          onChange={(moment) => setScope({ at: moment })}
        />
      </div>
      <Sites path={path} query={query} />
      <FlameGraph path={path} query={query} />
      <SegmentMap path={path} query={query} />
      <Growth path={path} query={{ device }} />
      <Changes run={run} path={path} query={query} />
    </>
  );
}

export function Snapshots({ run, only }: { run: string; only?: string }) {
  const { params } = useRoute();
  const wanted = only ?? params.get("snapshot");
  const show = (all: RunSnapshot[]) => {
    const own = all.filter(({ artifact }) => !wanted || artifact === wanted);
    const chosen =
      own.find(({ device }) => `${device}` === params.get("device")) ??
      own.find(({ out_of_memory_count }) => out_of_memory_count > 0) ??
      own[0];
    if (!chosen) return <Empty title={s.noDevice} />;
    return (
      <>
        <FindingsAbout run={run} kind="snapshot" />
        {all.length > 1 && <Fullest run={run} chosen={chosen} />}
        <Device key={`${chosen.artifact} ${chosen.device}`} run={run} figures={chosen} />
      </>
    );
  };
  return <Loaded from={useFetchAll<RunSnapshot>(`${runPath(run)}/snapshots`)}>{show}</Loaded>;
}

export default function SnapshotArtifact({ run, artifact }: ArtifactProps) {
  return <Snapshots run={run.id} only={artifact.id} />;
}
