import { formatBytes } from "../../kit/format";

export const SIDES = ["cube", "vector"] as const;
export type SideName = (typeof SIDES)[number];

export const formatKib = (kib: number | null) => formatBytes(kib === null ? null : kib * 1024);
export const formatGibPerS = (gib: number | null) =>
  gib === null ? formatBytes(null) : `${formatBytes(gib * 2 ** 30)}/s`;
