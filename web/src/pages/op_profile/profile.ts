// One launch as msprof op profiled it.
import type { CoreCounts, Occupancy, PipeShares } from "#api";
import { formatBytes } from "../../kit/format";

export const SIDES = ["cube", "vector"] as const;
export type SideName = (typeof SIDES)[number];

export interface Side extends PipeShares {
  rows: number;
  max_us: number;
  imbalance: number | null;
  starved: number;
}

export interface RoofPoint {
  title: string;
  bw_name: string;
  /** TB/s. */
  bw: number;
  computility_name: string;
  /** Tops/s, as `y` is; `x` is operations per byte. */
  computility: number;
  x: number;
  y: number;
  ratio: number | null;
  side: string;
}

export interface Profile extends Record<SideName, Side | null> {
  name: string | null;
  unit: string | null;
  soc: string | null;
  duration_us: number | null;
  overhead_us: number | null;
  block_dim: number | null;
  cores: CoreCounts | null;
  occupancy: Occupancy | null;
  current_mhz: number | null;
  throttled: boolean | null;
  mc2: boolean | null;
  lccl: boolean | null;
  gm_kib: number | null;
  gm_gibps: number | null;
  l2_hit: number | null;
  vector_ops: number | null;
  max_conflict: number | null;
  advice: string[];
  rooflines: RoofPoint[];
}

export const formatKib = (kib: number | null) => formatBytes(kib === null ? null : kib * 1024);
export const formatGibPerS = (gib: number | null) =>
  gib === null ? formatBytes(null) : `${formatBytes(gib * 2 ** 30)}/s`;
