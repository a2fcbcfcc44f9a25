// The mean step and its parts, as figures.
import type { RunStepTime } from "#api";
import { Metric, Metrics } from "../../components/Layout";
import { formatDuration, formatPercent } from "../../kit/format";
import { meanTimes, restNs } from "../shared/steps";
import { hasRest, stepTerms } from "../shared/stepTerms";
import { structureTerms } from "../shared/structure";
import { t } from "./text";

export function Headline({ rows, isSample }: { rows: readonly RunStepTime[]; isSample: boolean }) {
  const kind = rows[0]?.kind;
  const mean = meanTimes(rows);
  const parts = [
    [stepTerms.computing, mean.computing_ns],
    [stepTerms.exposed, mean.exposed_communication_ns],
    [stepTerms.free, mean.free_ns],
    ...(mean.before_step_ns > 0 ? [[stepTerms.beforeStep, mean.before_step_ns] as const] : []),
    ...(hasRest(mean) ? [[stepTerms.rest, restNs(mean)] as const] : []),
  ] as const;
  return (
    <Metrics>
      <Metric
        term={t.meanStep}
        value={formatDuration(mean.wall_ns)}
        note={[
          kind && kind !== "training" && structureTerms.kinds[kind],
          isSample && t.meanOfSample,
        ]
          .filter(Boolean)
          .join(" · ")}
      />
      {parts.map(([term, ns]) => (
        <Metric
          key={term[0]}
          term={term}
          value={formatPercent(ns / mean.wall_ns)}
          note={formatDuration(ns)}
        />
      ))}
    </Metrics>
  );
}
