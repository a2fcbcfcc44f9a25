// Names and values. A value that is not known is left out.
import type { ComponentChildren } from "preact";
import { Explain } from "./Explain";
import type { Term } from "./Layout";

export type Fact = readonly [Term, ComponentChildren];

export function Facts({ facts }: { facts: readonly Fact[] }) {
  return (
    <dl class="card-body facts">
      {facts
        .filter(([, value]) => value || value === 0)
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
