// A run against a baseline: the verdict, then the figures behind it.
import { useLayoutEffect } from "preact/hooks";
import type { ComparedRun, Comparison, TimeDifference } from "#api";
import { Select } from "../../components/Controls";
import { Icon } from "../../components/Icon";
import { Metric, Metrics, Page } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { useFetch, useFetchAll } from "../../kit/fetch";
import { formatDuration, signed } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { pageHref } from "../../kit/links";
import type { Query } from "../../kit/query";
import { navigate, setParams, useRoute } from "../../kit/router";
import type { PageProps, Run } from "../../kit/types";
import { labelList } from "../runs/labels";
import { BaselinePicker, NoBaseline } from "./Baseline";
import { commonLabels, isComparable, likelyBaseline } from "./comparison";
import { Fixed } from "./Fixed";
import { formatChange, formatNoise } from "./format";
import { TrendLink } from "./Links";
import { Structure } from "./Structure";
import { Differences, Memory, Settings, Steps } from "./Tables";
import { t } from "./text";
import { lookOf } from "./verdict";
import "./compare.css";

const THRESHOLDS = [0.005, 0.01, 0.02, 0.03, 0.05, 0.1];
/** The links in the reports of `npuscope check` carry them, so that the verdicts agree. */
const THRESHOLD_KEYS = ["threshold_ratio", "kernel_threshold_ratio", "memory_threshold_ratio"];

function Cause({ cause }: { cause: TimeDifference }) {
  return (
    <li>
      <span class="muted">{t.mainly} </span>
      <strong>{cause.name}</strong>
      <span class="muted"> · {t.perStep(signed(formatDuration)(cause.change_ns))}</span>
    </li>
  );
}

function Outcome({ result }: { result: Comparison }) {
  const { tone, icon, words } = lookOf(result);
  const { step_time: step, slow_device: slow, baseline, run } = result;
  const extent = (side: ComparedRun) => t.extent(side.steps, side.ranks);
  return (
    <>
      <section class="card compare-verdict" role="status">
        <h2 class={tone}>
          <Icon name={icon} />
          {words}
        </h2>
        <ul>
          {result.flaws.map(({ side, code, message }) => (
            <li key={side} title={message}>
              <a href={pageHref(result[side].id ?? "", "overview")}>
                {t.flaw(t.flawed[side], t.flaws[code])}
              </a>
            </li>
          ))}
          <li>{t.reasons[result.reason]}</li>
          {slow && <li>{t.slowRank(slow.rank, formatChange(slow.step_time.change_ratio))}</li>}
          {result.causes.map((cause) => (
            <Cause key={cause.name} cause={cause} />
          ))}
          {result.notes.map(({ code }) => (
            <li key={code} class="muted">
              {wordsFor(t.notes, code)}
            </li>
          ))}
        </ul>
      </section>
      <Metrics>
        <Metric
          term={t.baseline}
          value={formatDuration(step.baseline_ns)}
          note={extent(baseline)}
        />
        <Metric term={t.run} value={formatDuration(step.run_ns)} note={extent(run)} />
        <Metric
          term={t.change}
          value={formatChange(step.change_ratio)}
          note={signed(formatDuration)(step.change_ns)}
        />
        <Metric term={t.noise} value={formatNoise(step.noise_ns)} />
      </Metrics>
    </>
  );
}

function Threshold({ ratio }: { ratio: number }) {
  const ratios = [...new Set([...THRESHOLDS, ratio])].sort((a, b) => a - b);
  const percent = (share: number) => `${Number((share * 100).toPrecision(6))}%`;
  return (
    <Select
      label={t.threshold}
      value={String(ratio)}
      choices={ratios.map((choice) => [String(choice), t.thresholdOf(percent(choice))])}
      onChange={(value) => setParams({ threshold_ratio: value })}
    />
  );
}

export function ComparePage({ run }: PageProps) {
  const { params } = useRoute();
  const runs = useFetchAll<Run>("/runs");
  const others = runs.data?.filter((other) => isComparable(other) && other.id !== run.id) ?? [];
  const baseline = params.get("baseline") ?? likelyBaseline(run, others)?.id;
  const thresholds = Object.fromEntries(THRESHOLD_KEYS.map((key) => [key, params.get(key)]));
  const query: Query = { baseline, run: run.id, ...thresholds };
  const comparison = useFetch<Comparison>(baseline ? "/compare" : null, query);
  const result = comparison.data;
  const baselineId = result && !comparison.loading ? result.baseline.id : null;
  // A default and a baseline's name both move, and a link or a note must open this same comparison.
  const pinned = baselineId ?? baseline;
  const address =
    pinned && pageHref(run.id, "compare", { ...Object.fromEntries(params), baseline: pinned });
  useLayoutEffect(() => {
    if (address) navigate(address, { replace: true });
  }, [address, params]);
  const label = commonLabels(runs.data ?? []).find(([one]) =>
    labelList(run.labels).includes(one),
  )?.[0];

  const controls = (baseline || others.length > 0) && (
    <>
      <span class="muted">{t.baseline[0]}</span>
      <BaselinePicker value={pinned} others={others} />
      {result && <Threshold ratio={result.threshold_ratio} />}
      {result?.baseline.id && (
        <a
          class="button"
          href={pageHref(result.baseline.id, "compare", { baseline: run.id, ...thresholds })}
        >
          {t.swap}
        </a>
      )}
      <TrendLink label={label} />
    </>
  );
  return (
    <Page title={t.title} lead={t.lead} controls={controls}>
      {baseline ? (
        <Loaded from={comparison}>
          {(loaded) => (
            <>
              <Outcome result={loaded} />
              <Fixed rows={loaded.fixed_findings} />
              {loaded.reason !== "no_steps" && <Steps result={loaded} />}
              <Structure baseline={baseline} run={run.id} />
              {loaded.reason !== "no_steps" && <Differences result={loaded} query={query} />}
              <div class="columns">
                <Memory result={loaded} />
                <Settings result={loaded} />
              </div>
            </>
          )}
        </Loaded>
      ) : (
        <Loaded from={runs}>{() => <NoBaseline isAlone={others.length === 0} />}</Loaded>
      )}
    </Page>
  );
}
