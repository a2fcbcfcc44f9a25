// While a member is absent, a transfer time may hold waiting for it, so its figures are bounds.
import { formatBandwidth, formatDuration } from "../../kit/format";

interface Transfer {
  transfer_ns: number;
  includes_waiting: boolean;
  state?: string;
}

/** Nothing is transferred in a collective that hung. */
export function transferTime({ transfer_ns, includes_waiting, state }: Transfer): string {
  if (state === "hung") return formatDuration(null);
  return `${includes_waiting ? "≤ " : ""}${formatDuration(transfer_ns)}`;
}

export function bandwidthOf({ includes_waiting }: Transfer, gbPerS: number | null): string {
  return `${includes_waiting && gbPerS !== null ? "≥ " : ""}${formatBandwidth(gbPerS)}`;
}
