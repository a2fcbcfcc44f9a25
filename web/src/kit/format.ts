// Numbers for people, in the unit that suits the magnitude. Unknown values show as a dash.

export const UNKNOWN = "–";

type Value = number | null | undefined;
type Units = readonly (readonly [name: string, size: number])[];

const TIME: Units = [
  ["ns", 1],
  ["µs", 1e3],
  ["ms", 1e6],
  ["s", 1e9],
  ["min", 60e9],
  ["h", 3600e9],
];
const SIZE: Units = ["B", "KiB", "MiB", "GiB", "TiB"].map((name, i) => [name, 1024 ** i]);
const FLOPS: Units = ["", "K", "M", "G", "T", "P", "E"].map((name, i) => [
  `${name}FLOP`,
  1000 ** i,
]);

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function known(format: (value: number) => string): (value: Value) => string {
  return (value) => (typeof value === "number" && Number.isFinite(value) ? format(value) : UNKNOWN);
}

/** Three significant digits, but never fewer than the whole part has. */
function significant(value: number): string {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size >= 99.95) return grouped.format(value);
  return size < 0.001 ? value.toFixed(3) : value.toPrecision(3);
}

function scaled(value: number, units: Units): string {
  // The margin sends 999.7 µs to "1.00 ms" rather than to "1,000 µs".
  const [name, size] = units.filter(([, from]) => Math.abs(value) >= from * 0.9995).at(-1) ??
    units[0] ?? ["", 1];
  const amount = Math.abs(value) < size ? Math.sign(value) : value / size;
  return `${size === 1 ? grouped.format(value) : significant(amount)} ${name}`;
}

export const formatDuration = known((ns) => (ns === 0 ? "0" : scaled(ns, TIME)));
export const formatExactDuration = known((ns) => `${grouped.format(ns)} ns`);
export const formatBytes = known((bytes) => scaled(bytes, SIZE));
export const formatFlops = known((flops) => scaled(flops, FLOPS));
export const formatCount = known((count) => grouped.format(count));
export const formatHex = known((value) => `0x${value.toString(16)}`);
export const formatNumber = known(significant);
export const formatBandwidth = known((gbPerS) => `${significant(gbPerS)} GB/s`);

/** Takes a share of 1. */
export const formatPercent = known((share) => {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share === 0 ? "0%" : `${(share * 100).toFixed(Math.abs(share) >= 0.9995 ? 0 : 1)}%`;
});

/** With a plus sign on what is positive: for differences. */
export function signed(format: (value: Value) => string): (value: Value) => string {
  return (value) => `${(value ?? 0) > 0 ? "+" : ""}${format(value)}`;
}

/** Without trailing zeros, for the round values of an axis: "2 ms", not "2.00 ms". */
export function trimZeros(text: string): string {
  return text.replace(/(\.\d*[1-9])0+\b|\.0+\b/, "$1");
}

/** Instants are decimal strings past 2^53, so they are subtracted before they become numbers. */
export function elapsedNs(from: string, to: string): number {
  return Number(BigInt(to) - BigInt(from));
}

export function addNs(instant: string, ns: number): string {
  return String(BigInt(instant) + BigInt(Math.round(ns)));
}

/** An instant in local time, to the minute: 2025-01-09 14:50. */
export function formatInstant(instant: string | null | undefined): string {
  if (!instant) return UNKNOWN;
  const date = new Date(Number(BigInt(instant) / 1_000_000n));
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace("T", " ");
}
