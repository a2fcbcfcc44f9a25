// A list of changes, and its form in a URL. Pure.
import type { WhatIfChange } from "#api";
import { pageHref } from "../../kit/links";

export const HALVED = 0.5;

/** What does not parse is left out; the server judges the rest. */
export function parseScenario(text: string | null): WhatIfChange[] {
  try {
    const changes: unknown = JSON.parse(text ?? "[]");
    return Array.isArray(changes) ? changes.filter((one) => typeof one?.target === "string") : [];
  } catch {
    return [];
  }
}

export const scenarioText = (changes: readonly WhatIfChange[]) =>
  changes.length > 0 ? JSON.stringify(changes) : null;

export const whatIfHref = (run: string, changes: readonly WhatIfChange[]) =>
  pageHref(run, "what-if", { changes: scenarioText(changes) });

const TARGETS: Record<string, WhatIfChange["target"]> = {
  host: "host",
  computing: "kernels",
  copy: "copies",
  communication: "communication",
  latency: "gaps",
};

/** Halves what a row of the critical path stands for. Null for unknown time. */
export function changeOfRow(
  cause: string,
  selectors: Pick<WhatIfChange, "name" | "category" | "ranks">,
): WhatIfChange | null {
  const target = TARGETS[cause];
  const { name, ranks, category } = selectors;
  if (!target) return null;
  const kept =
    target === "gaps" ? {} : { name, ranks, category: target === "kernels" ? category : undefined };
  return { target, ...kept, factor: HALVED };
}
