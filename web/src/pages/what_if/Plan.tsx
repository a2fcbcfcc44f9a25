// The fixes in the order in which they pay. Each opens as a what-if, with all before it.
import type { PlanItem, WithBaseline } from "#api";
import { Card } from "../../components/Layout";
import { formatDuration } from "../../kit/format";
import { whatIfHref } from "./scenario";
import { t } from "./text";
import "./what_if.css";

export type PlanReply = WithBaseline & { items: readonly PlanItem[] };

/** With no `run`, it has no links. */
export function Plan({ run, plan }: { run?: string; plan: PlanReply }) {
  const { items, steps, steps_ns = 1 } = plan;
  if (items.length === 0) return null;
  const time = (ns: number) => formatDuration(Math.round(ns / (steps ?? 1)));
  return (
    <Card
      title={t.plan}
      note={`${t.planNote(!!steps)} ${plan.includes_waiting ? t.includesWaiting : ""}`}
    >
      <ol class="plan">
        {items.map((item, place) => (
          <li key={place}>
            <a
              class="spacer"
              href={
                run &&
                whatIfHref(
                  run,
                  items.slice(0, place + 1).flatMap(({ changes }) => changes),
                )
              }
            >
              {place + 1}. {item.title}
            </a>
            {item.is_ideal && <span class="muted">{t.atBest}</span>}
            <strong>
              {time(items[place - 1]?.predicted_steps_ns ?? steps_ns)} →{" "}
              {time(item.predicted_steps_ns)}
            </strong>
            <div class="bar">
              <div style={{ width: `${(100 * item.predicted_steps_ns) / steps_ns}%` }} />
            </div>
          </li>
        ))}
      </ol>
    </Card>
  );
}
