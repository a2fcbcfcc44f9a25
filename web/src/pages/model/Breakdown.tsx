// One iteration from the top down: phases, layers, categories and kernels.
import type { IterationKind, ModelPart, Phase } from "#api";
import { StackedBars } from "../../chart/StackedBars";
import { type Piece, Strip } from "../../chart/Strip";
import { columnsOf } from "../../components/columns";
import { Card } from "../../components/Layout";
import { PagedTable } from "../../components/PagedTable";
import { words } from "../../components/words";
import { useFetch } from "../../kit/fetch";
import { wordsFor } from "../../kit/i18n";
import { timelineHref } from "../../kit/links";
import { sum } from "../../kit/lists";
import { hrefWith, useRoute } from "../../kit/router";
import type { List } from "../../kit/types";
import { type CaptureScope, setScope } from "../shared/Scope";
import { CATEGORY_COLORS, type CategoryName, structureTerms } from "../shared/structure";
import {
  COMMUNICATION,
  DRAFT,
  inLayerOrder,
  LEVELS,
  largestFirst,
  leadingSlice,
  OUTSIDE,
  type Sum,
  sumsBy,
} from "./parts";
import { t } from "./text";

interface BreakdownProps extends CaptureScope {
  kind: IterationKind;
  parts: readonly ModelPart[];
}

type Level = keyof typeof LEVELS;
type Look = Pick<Piece, "name" | "color" | "short">;

const LOOKS: Record<Level, (key: string) => Look> = {
  phase: (key) =>
    key === COMMUNICATION
      ? LOOKS.category(key)
      : {
          name: key === OUTSIDE ? t.noPhase : wordsFor(structureTerms.phases, key),
          color: "accent",
        },
  layer: (key) =>
    key === OUTSIDE || key === DRAFT
      ? { name: t[key], color: "grey" }
      : { name: structureTerms.layerName(key), short: key, color: "muted" },
  category: (key) => ({
    name: wordsFor(structureTerms.categories, key),
    color: CATEGORY_COLORS[key as CategoryName],
  }),
};
const ORDERS = { phase: (sums: Sum[]) => sums, layer: inLayerOrder, category: largestFirst };
const ALL_LEVELS = Object.keys(LEVELS) as Level[];

/** What is chosen at each level narrows those below it. A level that does not divide is left out. */
function drillDown({ kind, parts }: BreakdownProps, params: URLSearchParams) {
  let within = parts;
  const levels = ALL_LEVELS.flatMap((level, depth) => {
    const sums = ORDERS[level](sumsBy(within, LEVELS[level], kind.iterations));
    const chosen = sums.find(({ key }) => key === params.get(level));
    within = chosen?.parts ?? within;
    const below = Object.fromEntries(ALL_LEVELS.slice(depth + 1).map((one) => [one, null]));
    const pieces = sums.map((one) => ({
      ...LOOKS[level](one.key),
      ns: one.ns,
      isChosen: one === chosen,
      href: hrefWith({ ...below, "parts.page": null, [level]: one === chosen ? null : one.key }),
    }));
    return sums.every(({ key }) => key === OUTSIDE) ? [] : [{ level, pieces }];
  });
  return { levels, within };
}

export function Breakdown(props: BreakdownProps) {
  const { run, capture, path, kind } = props;
  const { levels, within } = drillDown(props, useRoute().params);
  const [phase] = useFetch<List<Phase>>(`${path}/phases`, { limit: 1 }).data?.items ?? [];
  const kernels = largestFirst(sumsBy(within, ({ name }) => name ?? "", kind.iterations));
  const show = (parts: readonly ModelPart[]) => {
    const slice = leadingSlice(parts);
    return slice === null ? null : timelineHref(run, { capture: capture.id, slice });
  };
  const inTimeline = show(within);
  const column = columnsOf<Sum>();
  return (
    <Card
      id="breakdown"
      title={t.breakdown}
      note={t.breakdownNote}
      controls={
        inTimeline && (
          <a class="button" href={inTimeline}>
            {t.inTimeline}
          </a>
        )
      }
    >
      {levels.map(({ level, pieces }) => (
        <div key={level}>
          <h3 class="model-level">
            {t.levels[level]}{" "}
            <span class="muted">
              {level === "phase" && phase?.is_inferred === false ? t.recorded : t.inferred}
            </span>
          </h3>
          <Strip label={t.levels[level]} pieces={pieces} />
        </div>
      ))}
      <PagedTable
        id="parts"
        label={t.kernels[0]}
        pageSize={10}
        rows={kernels}
        columns={[
          column.name("key", t.kernels),
          {
            key: "category",
            term: structureTerms.category,
            cell: ({ parts }) => LOOKS.category(parts[0]?.category ?? "other").name,
          },
          column.number("kernels", t.calls),
          column.duration("ns", words.total, { bar: true }),
        ]}
        link={({ parts }) => show(parts)}
      />
    </Card>
  );
}

export function LayerChart({ kind, parts }: BreakdownProps) {
  const inLayers = parts.filter(
    ({ layer, category }) => layer !== null && category !== COMMUNICATION,
  );
  const layers = inLayerOrder(sumsBy(inLayers, LEVELS.layer, kind.iterations));
  if (layers.length === 0) return null;
  const categories = largestFirst(sumsBy(inLayers, LEVELS.category, kind.iterations));
  return (
    <Card title={t.sideBySide} note={t.sideBySideNote}>
      <StackedBars
        label={t.sideBySide}
        rows={layers}
        name={({ key }) => structureTerms.layerName(key)}
        parts={categories.map(({ key }) => ({
          term: [LOOKS.category(key).name],
          color: LOOKS.category(key).color,
          value: (layer: Sum) =>
            sum(layer.parts, (part) => (part.category === key ? part.kernel_ns : 0)) /
            kind.iterations,
        }))}
        hint={t.clickLayer}
        onPick={({ key }) => {
          setScope({ phase: null, layer: key, category: null });
          document.getElementById("breakdown")?.scrollIntoView({ behavior: "smooth" });
        }}
      />
    </Card>
  );
}
