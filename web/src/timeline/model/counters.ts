// The values of counters and of hardware metrics, as text. Pure.
import { formatBytes, formatDuration } from "../../kit/format";

const valueFormat = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
} as Intl.NumberFormatOptions);

/** A counter's or a metric's value. */
export const formatValue = (value: number) => valueFormat.format(value);

const UNIT_FORMATS: Record<string, (value: number) => string> = {
  bytes: formatBytes,
  KB: (value) => formatBytes(value * 1024),
  µs: (value) => formatDuration(value * 1000),
};

/** For the values of the counter called `name`, which ends in its unit, in brackets. */
export function counterFormat(name: string): (value: number) => string {
  const unit = Object.keys(UNIT_FORMATS).find((known) => name.endsWith(`(${known})`));
  return UNIT_FORMATS[unit ?? ""] ?? formatValue;
}
