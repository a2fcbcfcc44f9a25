// How a job is spread over its ranks: its pipeline, its gradients and its experts.
import type { ExpertLoad, GradientTraffic, Pipeline, ScheduleBlock } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Metric, Metrics, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { LARGEST_PAGE, runPath } from "../../kit/api";
import { useFetch, useFetchAll } from "../../kit/fetch";
import { formatCount, formatPercent } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import type { List, PageProps } from "../../kit/types";
import { Experts } from "./Experts";
import { Schedule } from "./Schedule";
import { t } from "./text";

function Stages({ run, pipeline }: { run: string; pipeline: Pipeline }) {
  const blocks = useFetchAll<ScheduleBlock>(`${runPath(run)}/pipeline/schedule`);
  const { stages, micro_batches, bubble_ratio, quadrupled_bubble_ratio: smaller } = pipeline;
  return (
    <>
      <Metrics>
        <Metric term={t.stages} value={formatCount(stages)} />
        <Metric term={t.microBatches} value={formatCount(micro_batches)} />
        <Metric
          term={t.bubble}
          value={formatPercent(bubble_ratio)}
          note={smaller !== null && t.quadrupled(formatPercent(smaller))}
        />
      </Metrics>
      <Loaded from={blocks}>{(loaded) => <Schedule run={run} blocks={loaded} />}</Loaded>
    </>
  );
}

export function ParallelismPage({ run: { id: run } }: PageProps) {
  const pipelines = useFetchAll<Pipeline>(`${runPath(run)}/pipeline`);
  const experts = useFetch<List<ExpertLoad>>(`${runPath(run)}/experts`, {
    limit: LARGEST_PAGE,
  }).data;
  const traffic = useFetch<List<GradientTraffic>>(`${runPath(run)}/gradient-traffic`, {
    limit: 1,
  }).data;
  const column = columnsOf<GradientTraffic>();
  const nothing = <Empty title={t.nothing}>{t.nothingWhy}</Empty>;
  return (
    <Page title={t.title} lead={t.lead}>
      <Loaded from={pipelines}>
        {([pipeline]) =>
          pipeline ? (
            <Stages run={run} pipeline={pipeline} />
          ) : (
            experts?.total === 0 && traffic?.total === 0 && nothing
          )
        }
      </Loaded>
      {!!experts?.total && <Experts run={run} loads={experts.items} total={experts.total} />}
      {!!traffic?.total && (
        <DataTable<GradientTraffic>
          id="traffic"
          title={t.traffic}
          path={`${runPath(run)}/gradient-traffic`}
          search={false}
          pageSize={10}
          columns={[
            column.text("rank", words.rank),
            column.count("collectives", words.count),
            column.duration("transfer_ns", t.transfer),
            column.duration("exposed_ns", t.exposed, { bar: true }),
          ]}
          link={({ capture, slice }) =>
            slice === null ? null : timelineHref(run, { capture, slice })
          }
          empty={nothing}
        />
      )}
    </Page>
  );
}
