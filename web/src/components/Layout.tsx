// The frames that pages are built from.
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Explain } from "./Explain";

interface PageFrameProps {
  title: string;
  /** The question that the page answers. */
  lead?: string;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, lead, controls, children }: PageFrameProps) {
  return (
    <div class="page">
      <header class="page-header">
        <h1>{title}</h1>
        <p class="muted spacer">{lead}</p>
        {controls}
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  /** To scroll to it by. */
  id?: string;
  title: string;
  note?: ComponentChildren;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ id, title, note, controls, children }: CardProps) {
  const heading = useId();
  return (
    <section id={id} class="card" aria-labelledby={heading}>
      <header>
        <h2 id={heading}>{title}</h2>
        <p class="muted spacer">{note}</p>
        {controls}
      </header>
      {children}
    </section>
  );
}

/** A name with its explanation. Dictionaries hold metrics in this form. */
export type Term = readonly [label: string, explanation?: string];

export function term(label: string, explanation?: string): Term {
  return [label, explanation];
}

export function Metrics({ children }: { children: ComponentChildren }) {
  return <dl class="metrics">{children}</dl>;
}

interface MetricProps {
  term: Term;
  value: ComponentChildren;
  note?: ComponentChildren;
}

export function Metric({ term: [label, explanation], value, note }: MetricProps) {
  return (
    <div>
      <dt>
        <Explain text={explanation}>{label}</Explain>
      </dt>
      <dd>
        <strong>{value}</strong> <span class="muted">{note}</span>
      </dd>
    </div>
  );
}

export type Tone = "danger" | "warning" | "good" | "accent" | "muted";

export function Badge({ tone = "muted", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}
