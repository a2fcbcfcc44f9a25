// What the registry and the operator profile both show: cores, occupancy and pipes.
import type { CoreCounts, OpProfileSide, Soc } from "#api";
import { Explain } from "../../components/Explain";
import { Badge, Metric, type Term } from "../../components/Layout";
import { Picker } from "../../components/Picker";
import type { Column } from "../../components/Table";
import { useFetchAll } from "../../kit/fetch";
import { formatDuration, formatPercent, UNKNOWN } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { useRoute } from "../../kit/router";
import { setScope } from "../shared/Scope";
import { t } from "./text";
import "./kernels.css";

/** From here on a pipe bounds its kernel. */
const BOUND_SHARE = 0.8;

/** The kernel analyses count in µs, as the vendor's files do. */
export function toNs(us: number | null | undefined): number | null {
  return us === null || us === undefined ? null : us * 1000;
}

export function formatMicros(us: number | null | undefined): string {
  return formatDuration(toNs(us));
}

export function microsColumn<Key extends string>(
  key: Key,
  term: Term,
  { bar = false } = {},
): Column<Record<Key, number | null>> {
  return {
    key,
    term,
    kind: "number",
    cell: (row) => formatMicros(row[key]),
    exact: (row) => (row[key] === null ? undefined : `${row[key]} µs`),
    bar: bar ? (row) => row[key] ?? 0 : undefined,
  };
}

export function boundName(bound: string | null | undefined): string {
  return bound === "latency" ? t.latency : (bound ?? UNKNOWN);
}

export function Verdict({ verdict }: { verdict: string | null | undefined }) {
  if (!verdict) return <>{UNKNOWN}</>;
  return (
    <Badge tone={verdict === "full" ? "good" : "warning"}>{wordsFor(t.verdicts, verdict)}</Badge>
  );
}

export function CoresMetric({ cores }: { cores: CoreCounts | null }) {
  return (
    <Metric
      term={t.cores}
      value={cores ? t.coreCounts(cores.cube, cores.vector ?? 0) : UNKNOWN}
      note={cores && wordsFor(t.coreSources, cores.from)}
    />
  );
}

/** Sets the `soc` parameter. */
export function ChipPicker() {
  const chips = useFetchAll<Soc>("/socs").data ?? [];
  return (
    <Picker
      wide
      label={t.chip}
      value={useRoute().params.get("soc") ?? ""}
      choices={[["", t.chipFromData], ...chips.map(({ soc }) => [soc, soc] as const)]}
      onChange={(soc) => setScope({ soc })}
    />
  );
}

/** Each pipe's share of the core's time. They run side by side, so the bars are not stacked. */
export function PipeShares({
  side,
  pipes,
}: {
  side: string;
  pipes: Pick<OpProfileSide, "shares" | "bound">;
}) {
  if (!pipes.shares) return null;
  return (
    <figure class="pipes">
      <figcaption>
        <strong>{wordsFor(t.pipesOf, side)}</strong>{" "}
        <span class="muted">
          <Explain text={t.bound[1]}>{t.bound[0]}</Explain> {boundName(pipes.bound)}
        </span>
      </figcaption>
      {Object.entries(pipes.shares).map(([pipe, share]) => (
        <div key={pipe}>
          <Explain text={t.pipes[pipe]}>{pipe}</Explain>
          <span class={(share ?? 0) >= BOUND_SHARE ? "share bound" : "share"}>
            <span style={{ width: `${Math.min(1, share ?? 0) * 100}%` }} />
          </span>
          {formatPercent(share)}
        </div>
      ))}
    </figure>
  );
}
