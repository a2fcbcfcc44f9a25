// Seeds of the target for pickles.
import { flightOf, framesOf, MIB, pickle, snapshotOf } from "../../support/pickle.js";

const inModel = framesOf("m.py:2:forward", "/site-packages/torch/m.py:1:_call_impl", "t.py:3:main");
const steps = Array.from({ length: 12 }, (_, i) => [1, i % 2 ? framesOf("t.py:4:main") : inModel]);
const events = [
  { action: "segment_map", addr: 64 * MIB, size: 2 * MIB },
  { action: "alloc", addr: 64 * MIB, size: MIB, frames: inModel },
  { action: "oom", size: 60 * MIB, device_free: MIB, frames: inModel },
  { action: "free_completed", addr: 64 * MIB, size: MIB },
  { action: "segment_unmap", addr: 64 * MIB, size: 2 * MIB },
];
const record = (...entries) => flightOf({ a: [0, 1, 2], b: [1, 2] }, entries);
const receive = (peer) => ({ is_p2p: true, profiling_name: `nccl:recv 0<-${peer}` });

export const failureSeeds = [
  { a: pickle(snapshotOf(16, steps, events)), b: pickle(snapshotOf(4, [[1, inModel]]).segments) },
  {
    r0: pickle(record(["a", 1, "completed"], ["a", 1, "started", receive(1)])),
    r1: pickle(record(["a", 1, "started"], ["b", 1, "started"])),
    r2: JSON.stringify(
      record(["b", 1, "scheduled", { profiling_name: "gloo:barrier", retired: true }]),
    ),
  },
  { r1: pickle(record(["a", 2, "started"])), r2: pickle(record(["b", 1, "started"])) },
  {
    a: Buffer.from(
      "\x80\x02}q\x00X\x08\0\0\0segments]r\x01\0\0\0(K\x01M\x01\x01J\x01\0\0\0\x87ah\x00G12345678\x86as.",
      "latin1",
    ),
  },
];
