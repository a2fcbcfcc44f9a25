// Synthetic allocator snapshots and flight records, and a writer of plain-data pickles.

/** As Python writes protocol 4: an object that comes again is a reference to the first. */
export function pickle(root) {
  const parts = [Buffer.from([0x80, 4])];
  const memo = new Map();
  const put = (...bytes) => parts.push(Buffer.from(bytes));
  const u32 = (number) => parts.push(Buffer.from(Uint32Array.of(number).buffer));
  const add = (value) => {
    if (memo.has(value)) return put(0x6a) && u32(memo.get(value));
    if (value === null || typeof value === "boolean") {
      return put(value === null ? 0x4e : value ? 0x88 : 0x89);
    }
    if (typeof value === "number") {
      return put(0x8a, 8, ...Buffer.from(BigInt64Array.of(BigInt(value)).buffer));
    }
    memo.set(value, memo.size);
    if (typeof value === "string") {
      return (
        put(0x58) && u32(Buffer.byteLength(value)) && parts.push(Buffer.from(value)) && put(0x94)
      );
    }
    const isList = Array.isArray(value);
    put(isList ? 0x5d : 0x7d, 0x94, 0x28);
    for (const item of isList ? value : Object.entries(value).flat()) add(item);
    return put(isList ? 0x65 : 0x75);
  };
  add(root);
  put(0x2e);
  return Buffer.concat(parts);
}

export const MIB = 2 ** 20;

/** Innermost first; each is "file:line:name". */
export const framesOf = (...frames) =>
  frames.map((frame) => {
    const [filename, line, name] = frame.split(":");
    return { name, filename, line: Number(line) };
  });

/** One segment of `reserved` MiB that holds, from its start, blocks of [MiB, frames] to the end.
 * `events` are the ones after those were allocated. */
export function snapshotOf(reserved, blocks, events = []) {
  let used = 0;
  const allocs = blocks.map(([mib, frames]) => {
    used += mib * MIB;
    return { action: "alloc", addr: used - mib * MIB, size: mib * MIB, frames };
  });
  const segment = {
    device: 0,
    address: 0,
    total_size: reserved * MIB,
    active_size: used,
    blocks: [
      ...allocs.map(({ size }) => ({ size, requested_size: size, state: "active_allocated" })),
      { size: reserved * MIB - used, state: "inactive" },
    ],
  };
  const first = { action: "segment_alloc", addr: 0, size: reserved * MIB };
  return { segments: [segment], device_traces: [[first, ...allocs, ...events]] };
}

/** `groups` maps names to members. Each entry is [group, number, state, more]. */
export function flightOf(groups, entries) {
  return {
    pg_config: Object.fromEntries(
      Object.entries(groups).map(([name, ranks]) => [name, { name, ranks: JSON.stringify(ranks) }]),
    ),
    entries: entries.map(([group, number, state, more]) => ({
      process_group: [group, ""],
      collective_seq_id: number,
      p2p_seq_id: number,
      is_p2p: false,
      profiling_name: "nccl:all_reduce",
      input_sizes: [[8]],
      input_dtypes: ["Float"],
      state,
      frames: framesOf("train.py:7:step"),
      ...more,
    })),
  };
}
