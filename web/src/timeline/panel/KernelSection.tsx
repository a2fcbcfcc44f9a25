// What the profiler's tables say of a kernel: its core, tensors and hardware counters.

import type { KernelDetail } from "#api";
import type { Fact } from "../../components/Facts";
import { Facts } from "../../components/Facts";
import { term } from "../../components/Layout";
import { words } from "../../components/words";
import { formatValue } from "../model/counters";
import { t } from "../text";
import { Section } from "./parts";

/** One line a tensor, such as "32 × 3 × 224 × 224 FLOAT NCHW". */
function tensors(kernel: KernelDetail, side: "input" | "output") {
  const listOf = (what: "shapes" | "types" | "formats") =>
    kernel[`${side}_${what}`]?.split(";") ?? [];
  const [shapes, types, formats] = [listOf("shapes"), listOf("types"), listOf("formats")];
  const count = Math.max(shapes.length, types.length);
  if (count === 0) return null;
  return Array.from({ length: count }, (_, index) => (
    <div key={index}>
      {shapes[index]?.replaceAll(",", "×") || "–"}{" "}
      <span class="muted tl-tensor">
        {types[index]} {formats[index]}
      </span>
    </div>
  ));
}

export function KernelSection({ kernel }: { kernel: KernelDetail }) {
  const core = [kernel.core_type, kernel.block_count && t.blocks(kernel.block_count)];
  const facts: Fact[] = [
    [words.type, kernel.op_type],
    [t.core, core.filter(Boolean).join(", ")],
    [words.inputs, tensors(kernel, "input")],
    [words.outputs, tensors(kernel, "output")],
  ];
  if (!facts.some(([, value]) => value)) return null;
  return (
    <Section title={t.kernel}>
      <Facts layout="facts tl-facts" facts={facts} />
    </Section>
  );
}

export function MetricsSection({ kernel }: { kernel: KernelDetail }) {
  const facts = Object.entries(kernel.metrics).flatMap(([name, value]): Fact[] =>
    value === null ? [] : [[term(name), formatValue(value)]],
  );
  if (facts.length === 0) return null;
  return (
    <Section title={t.metrics}>
      <Facts layout="facts tl-facts" facts={facts} />
    </Section>
  );
}
