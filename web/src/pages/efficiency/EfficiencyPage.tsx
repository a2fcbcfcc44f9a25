// How much of the chip a rank uses, where the rest goes, and which calls could be one.
import type { Sequence, WaterfallPart, WithUtilization, Work } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Metric, Metrics, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useFetch, useFetchAll } from "../../kit/fetch";
import {
  formatBandwidth,
  formatCount,
  formatFlops,
  formatNumber,
  formatPercent,
  UNKNOWN,
} from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { timelineHref } from "../../kit/links";
import type { List, PageProps } from "../../kit/types";
import { Missing } from "../shared/health";
import { useCaptureScope } from "../shared/Scope";
import { Roofline } from "./Roofline";
import { t } from "./text";
import { Waterfall } from "./Waterfall";

const MOST_POINTS = 1000;

function Summary({ chip, ...whole }: WithUtilization) {
  return (
    <Metrics>
      <Metric
        term={t.utilization}
        value={formatPercent(whole.utilization_ratio)}
        note={!!whole.unknown_ratio && t.notCounted(formatPercent(whole.unknown_ratio))}
      />
      <Metric term={t.flops} value={formatFlops(whole.flops)} />
      <Metric
        term={t.chip}
        value={chip?.name ?? UNKNOWN}
        note={[chip?.is_inferred && t.likely, chip?.is_doubtful && t.doubtful]
          .filter(Boolean)
          .join(" · ")}
      />
      {chip && (
        <Metric
          term={t.peak}
          value={`${formatNumber(chip.peak_tflops)} TFLOPS`}
          note={formatBandwidth(chip.memory_gb_per_s)}
        />
      )}
      {whole.bad_counters > 0 && (
        <Metric term={t.badCounters} value={formatCount(whole.bad_counters)} />
      )}
    </Metrics>
  );
}

export function EfficiencyPage(props: PageProps) {
  const { scope, picker } = useCaptureScope(props);
  const { run, capture, path } = scope;
  const matrixWork = useFetch<List<Work> & WithUtilization>(`${path}/efficiency`, {
    family: "matmul,attention,convolution",
    limit: MOST_POINTS,
  });
  const parts = useFetchAll<WaterfallPart>(`${path}/efficiency/waterfall`);
  const link = ({ slice }: { slice: number | null }) =>
    slice === null ? null : timelineHref(run, { capture: capture.id, slice });
  const work = columnsOf<Work>();
  const sequence = columnsOf<Sequence>();
  return (
    <Page title={t.title} lead={t.lead} controls={picker}>
      <Loaded from={matrixWork}>
        {({ items, ...whole }) => (
          <>
            <Summary {...whole} />
            <div class="columns">
              <Waterfall parts={parts.data ?? []} />
              <Roofline rows={items} chip={whole.chip} link={link} />
              {(whole.flops === null || !whole.chip) && (
                <section class="card">
                  <Missing run={run} analysis="efficiency" />
                </section>
              )}
            </div>
          </>
        )}
      </Loaded>
      <DataTable<Work>
        id="work"
        title={t.rows}
        path={`${path}/efficiency`}
        sort="-total_ns"
        pageSize={10}
        filters={[{ key: "family", all: t.allFamilies, choices: Object.entries(t.families) }]}
        columns={[
          work.name("type", words.type),
          work.name("input_shapes", t.shapes),
          work.count("count", words.count),
          work.text("bound", t.bound, (code) => wordsFor(t.bounds, code)),
          work.text("pipe", t.pipe),
          work.percent("roof_ratio", t.ofRoof),
          work.duration("lost_ns", t.lost, { bar: true }),
          work.duration("total_ns", words.total, { bar: true }),
        ]}
        link={link}
        empty={<Missing run={run} analysis="efficiency" />}
      />
      <DataTable<Sequence>
        id="sequences"
        title={t.sequences}
        path={`${path}/sequences`}
        sort="-saving_ns"
        pageSize={10}
        columns={[
          sequence.text("pattern", t.pattern, (code) => wordsFor(t.patterns, code)),
          {
            key: "types",
            term: t.calls,
            kind: "name",
            unsorted: true,
            cell: ({ types }) => types.join(", "),
            exact: ({ types }) => types.join(", "),
          },
          {
            ...sequence.path("call_site", t.place),
            cell: (row) => row.call_site ?? row.module ?? UNKNOWN,
          },
          sequence.count("count", words.count),
          sequence.duration("total_ns", words.total),
          sequence.duration("saving_ns", t.saving, { bar: true }),
        ]}
        link={link}
        empty={<Empty title={t.noSequences} />}
      />
    </Page>
  );
}
