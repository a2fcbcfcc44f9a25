"""Synthetic dumps for failures.js, pickled by Python itself.

python3 write_dumps.py snapshot FILE
python3 write_dumps.py flights FOLDER RANKS
"""

import pickle
import random
import sys
from pathlib import Path

STEPS = 1210
BLOCKS = 1000  # In a step.
DEPTH = 40  # Of a stack: about that of the real samples.
ENTRIES = 100


def write_snapshot(path):
    rng = random.Random(1)
    frames = [{"name": f"f{i}", "filename": f"/job/m{i % 40}.py", "line": i} for i in range(1000)]
    call = {"name": "_call_impl", "filename": "/site-packages/torch/nn/module.py", "line": 1}
    stacks = [[*rng.sample(frames, DEPTH - 2), call, frames[i == 0]] for i in range(BLOCKS)]
    base = 1 << 44
    events = []
    for _ in range(STEPS):
        for action in ("alloc", "free_requested", "free_completed"):
            for i, stack in enumerate(stacks):
                place = {"addr": base + (i << 22), "size": 512 * (i + 1), "stream": 0}
                time_us = 1_767_225_600_000_000 + len(events)
                events.append({"action": action, **place, "time_us": time_us, "frames": [*stack]})
    size = BLOCKS << 22
    blocks = [{"size": size, "state": "inactive"}]
    segment = {"device": 0, "address": base, "total_size": size, "blocks": blocks}
    with open(path, "wb") as file:
        pickle.dump({"segments": [segment], "device_traces": [events]}, file, 4)


def write_flights(folder, ranks):
    """Tensor groups of eight, and a default group that waits for rank 5."""
    Path(folder).mkdir()
    world = {"name": "0", "desc": "default_pg", "ranks": str(list(range(ranks)))}
    for rank in range(ranks):
        own = str(1 + rank // 8)
        members = str(list(range(rank // 8 * 8, rank // 8 * 8 + 8)))
        entries = [
            {
                "process_group": ("0", "default_pg") if i % 2 else (own, "tp"),
                "collective_seq_id": 1 + i // 2,
                "profiling_name": "nccl:all_reduce",
                "input_sizes": [[1024]],
                "input_dtypes": ["Float"],
                "state": "scheduled" if i == ENTRIES - 1 else "completed",
                "frames": [{"name": "step", "filename": "/job/train.py", "line": i % 7}],
            }
            for i in range(ENTRIES - (rank == 5))
        ]
        record = {"pg_config": {"0": world, own: {"ranks": members}}, "entries": entries}
        Path(folder, f"rank_{rank}").write_bytes(pickle.dumps(record, 2))


if sys.argv[1] == "snapshot":
    write_snapshot(sys.argv[2])
else:
    write_flights(sys.argv[2], int(sys.argv[3]))
