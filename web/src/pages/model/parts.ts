// The kernels of one kind of iteration, summed by phase, layer, category or name. Pure.
import type { ModelPart } from "#api";
import { groupBy, sum } from "../../kit/lists";

export interface Sum {
  key: string;
  /** This and the next are per iteration. */
  ns: number;
  kernels: number;
  parts: ModelPart[];
}

export const OUTSIDE = "outside";
export const DRAFT = "draft";
/** It is mostly waiting, so it counts in no phase and does not make a layer slow. */
export const COMMUNICATION = "communication";

/** From the top down. Each is also the URL's parameter for what is chosen there. */
export const LEVELS = {
  phase: (part: ModelPart) =>
    part.phase && part.category === COMMUNICATION ? COMMUNICATION : (part.phase ?? OUTSIDE),
  layer: (part: ModelPart) => String(part.layer ?? (part.is_draft ? DRAFT : OUTSIDE)),
  category: (part: ModelPart) => part.category,
};

/** In the order in which they first ran. */
export function sumsBy(
  parts: readonly ModelPart[],
  keyOf: (part: ModelPart) => string,
  iterations: number,
): Sum[] {
  return [...groupBy(parts, keyOf)].map(([key, members]) => ({
    key,
    ns: sum(members, (part) => part.kernel_ns) / iterations,
    kernels: sum(members, (part) => part.kernels) / iterations,
    parts: members,
  }));
}

export const largestFirst = (sums: Sum[]) => sums.sort((a, b) => b.ns - a.ns);

/** The layers by their index, then a draft model, then the rest. */
export function inLayerOrder(sums: Sum[]): Sum[] {
  const place = ({ key }: Sum) => (key === DRAFT ? 2 ** 32 : key === OUTSIDE ? 2 ** 33 : +key);
  return sums.sort((a, b) => place(a) - place(b));
}

/** The longest kernel of the part that takes most time. */
export function leadingSlice(parts: readonly ModelPart[]): number | null {
  return (
    parts.reduce<ModelPart | null>(
      (most, part) => (!most || part.kernel_ns > most.kernel_ns ? part : most),
      null,
    )?.slice ?? null
  );
}
