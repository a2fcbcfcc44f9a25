// The parts of a roofline chart.

/** A logarithmic axis of intensity, with room around all of these values. */
export function roofAxis(name: string, intensities: readonly number[]) {
  const powers = intensities.map(Math.log10);
  return {
    type: "log",
    min: 10 ** Math.floor(Math.min(...powers) - 0.5),
    max: 10 ** Math.ceil(Math.max(...powers) + 0.5),
    name,
    nameLocation: "middle",
    nameGap: 24,
  } as const;
}

/** The slope of a memory path, then the flat of the cores. */
export function roofLine(
  { min, max }: { min: number; max: number },
  { peak, slope }: { peak: number; slope: number },
  color: string,
) {
  return {
    type: "line" as const,
    silent: true,
    showSymbol: false,
    color,
    lineStyle: { width: 1.5 },
    data: [
      [min, min * slope],
      [peak / slope, peak],
      [max, peak],
    ],
  };
}
