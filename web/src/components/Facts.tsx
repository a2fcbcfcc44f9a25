// Names and values. A value that is not known is left out.
import type { ComponentChildren } from "preact";
import { Explain } from "./Explain";
import type { Term } from "./Layout";

export type Fact = readonly [Term, ComponentChildren];

interface FactsProps {
  facts: readonly Fact[];
  /** The class that lays them out; by default that of a card's body. */
  layout?: string;
}

const isKnown = (value: ComponentChildren) => Boolean(value) || value === 0;

export function Facts({ facts, layout = "card-body facts" }: FactsProps) {
  return (
    <dl class={layout}>
      {facts
        .filter(([, value]) => isKnown(value))
        .map(([[label, explanation], value]) => (
          <div key={label}>
            <dt>
              <Explain text={explanation}>{label}</Explain>
            </dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
