/** Seeded numbers (mulberry32), so that a failing property test fails the same way again. */
export function seededRandom(seed) {
  let state = seed >>> 0;
  const fraction = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  /** Both ends are included. */
  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  const pick = (items) => items[between(0, items.length - 1)];
  const shuffle = (items) =>
    items
      .map((item) => [fraction(), item])
      .sort((a, b) => a[0] - b[0])
      .map(([, item]) => item);
  return { fraction, between, pick, shuffle };
}
