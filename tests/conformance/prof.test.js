// msprof result folders, from each of their forms alone, against the reference results.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { parseCsv } from "../support/csv.js";
import { profFiles, profForm, profSets } from "../support/prof.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const readReference = (...parts) => readFileSync(referencePath(...parts), "utf8");
const expectedOf = (set) => JSON.parse(readReference("prof", set, "expected.json"));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const endOf = (slice) => BigInt(slice.start_ns) + BigInt(slice.duration_ns);
const nonZero = (counts) => Object.fromEntries(Object.entries(counts).filter(([, n]) => n > 0));
const warned = (capture, code) =>
  sum(capture.warnings.filter((warning) => warning.code === code).map(({ count }) => count));

function tally(items, keyOf) {
  const counts = {};
  for (const item of items) {
    counts[keyOf(item)] = (counts[keyOf(item)] ?? 0) + 1;
  }
  return counts;
}

/** Of slices in start order. */
function spanOf(slices) {
  const last = slices.map(endOf).sort((a, b) => Number(b - a))[0];
  return slices.length > 0 ? [slices[0].start_ns, String(last)] : [null, null];
}

function assertWithin(actual, expected, limit, what) {
  const difference = Number(BigInt(actual) - BigInt(expected));
  assert.ok(Math.abs(difference) <= limit, `${what}: ${actual} is ${difference} from ${expected}`);
}

/** How far a form's times may be from those of the raw records, by the exporter that made it. */
function limitsOf(set, source) {
  if (set.startsWith("310b")) {
    return { host: source === "sqlite" ? 0 : 12_000, device: 90_000 };
  }
  if (source === "sqlite") {
    return { host: 0, device: set === "910b-2025-eye" ? 4 : 1 }; // 207 days of uptime, in a double.
  }
  const isPython = source === "trace" && /synthetic|level1|direct-launch/.test(set);
  return isPython ? { host: 171, device: 171 } : { host: 0, device: 1 };
}

describe("msprof result folders", needsReference, () => {
  const server = useServer();

  async function view(capture) {
    const all = await server.list(`${capture.url}/slices`);
    const slices = all.filter((slice) => !slice.unfinished);
    const ids = new Set(slices.map((slice) => slice.id));
    const links = await server.list(`${capture.url}/links`);
    return {
      ...capture,
      hung: all.filter((slice) => slice.unfinished).map((slice) => slice.name),
      links: links.filter((link) => ids.has(link.dst_slice)),
      withRole: (...roles) => slices.filter((slice) => roles.includes(slice.role)),
      detail: (id) => server.get(`${capture.url}/slices/${id}`),
    };
  }

  const opened = new Map();
  async function upload(set, source) {
    const { captures } = await server.upload(profForm(set, source));
    assert.deepEqual([...new Set(captures.map((capture) => capture.source))], [source]);
    return Promise.all(captures.sort((a, b) => a.path.localeCompare(b.path)).map(view));
  }
  function open(set, source) {
    const key = `${set} ${source}`;
    opened.set(key, opened.get(key) ?? upload(set, source));
    return opened.get(key);
  }

  async function checkSlices(capture, { api, tasks }) {
    const calls = capture.withRole("call");
    assert.equal(calls.length, api.slices);
    assert.deepEqual(spanOf(calls), [api.first_start_ns, api.last_end_ns]);
    assert.deepEqual(
      tally(calls, (call) => call.name),
      api.by_name,
    );
    assert.equal(new Set(calls.map((call) => call.track)).size, api.threads);
    assert.equal(warned(capture, "before_collection"), api.dropped_zero_start);

    const ran = capture.withRole("kernel", "task");
    assert.equal(ran.length, tasks.slices);
    assert.equal(capture.kernels, tasks.kernels);
    assert.deepEqual(spanOf(ran), [tasks.first_start_ns, tasks.last_end_ns]);
    assert.equal(warned(capture, "host_only_task"), tasks.host_only);
    assert.equal(warned(capture, "device_only_task"), tasks.device_only);
    assert.equal(warned(capture, "unpaired_task_record"), tasks.unpaired_log_records);

    const { traceEvents } = await server.get(`${capture.url}/export/trace.json`);
    const args = traceEvents
      .filter((event) => event.ph === "X" && event.args && !capture.hung.includes(event.name))
      .map((event) => event.args);
    const tallyArg = (key, having = key) =>
      tally(
        args.filter((arg) => having in arg),
        (arg) => arg[key],
      );
    assert.deepEqual(tallyArg("level"), api.by_level);
    assert.deepEqual(tallyArg("Task Type"), tasks.by_task_type);
    assert.deepEqual(tallyArg("Physic Stream Id", "Task Type"), tasks.by_stream);
  }

  async function checkSample(capture, sample) {
    const link = capture.links.find(
      (link) => link.kind === sample.kind && link.dst_ts_ns === sample.task_start_ns,
    );
    const call = await capture.detail(link.src_slice);
    const { name, start_ns, duration_ns, args, kernel } = await capture.detail(link.dst_slice);
    const { op_type, block_dim, tensors, ...plain } = sample;
    assert.deepEqual(
      {
        kind: link.kind,
        call: call.name,
        call_thread: call.args["Thread Id"],
        call_start_ns: call.start_ns,
        call_duration_ns: call.duration_ns,
        task: name,
        task_type: args["Task Type"],
        stream: args["Physic Stream Id"],
        task_id: args["Task Id"],
        batch: args["Batch Id"],
        context: args["Subtask Id"],
        task_start_ns: start_ns,
        task_duration_ns: duration_ns,
      },
      plain,
    );
    assert.equal(kernel?.op_type ?? undefined, op_type);
    assert.equal(kernel?.block_count ?? undefined, block_dim);
    for (const io of kernel ? ["in", "out"] : []) {
      const own = (tensors ?? []).filter((tensor) => tensor.io === io);
      for (const [key, column] of Object.entries({
        shape: "shapes",
        dtype: "types",
        format: "formats",
      })) {
        assert.equal(kernel[`${io}put_${column}`] ?? "", own.map((item) => item[key]).join(";"));
      }
    }
  }

  async function checkLinks(capture, links) {
    assert.deepEqual(capture.links_by_kind, nonZero(links.by_kind));
    const toTasks = capture.links.filter((link) => !["hccl_op", "mstx"].includes(link.kind));
    const latencies = toTasks.map((link) => link.latency_ns);
    assert.equal(latencies.filter((ns) => ns < 0).length, links.negative_latency);
    assert.equal(latencies.length > 0 ? Math.min(...latencies) : null, links.min_latency_ns);
    const direct = toTasks.filter(
      (link) => link.kind === "node_task" && link.src_name.startsWith("AscendCL@"),
    );
    assert.equal(direct.length, links.direct_launches);
    for (const sample of links.samples) {
      await checkSample(capture, sample);
    }
  }

  function checkTotals(capture, expected) {
    for (const top of expected.top_kernels) {
      const own = capture.withRole("kernel").filter((slice) => slice.name === top.name);
      const times = own.map((slice) => slice.duration_ns);
      assert.deepEqual(
        [own.length, sum(times), Math.min(...times), Math.max(...times)],
        [top.count, top.total_ns, top.min_ns, top.max_ns],
      );
    }
    const total = (name) =>
      sum(
        capture
          .withRole("summary")
          .filter((slice) => slice.name === name)
          .map((slice) => slice.duration_ns),
      );
    assert.deepEqual(
      {
        computing: total("Computing"),
        communication: total("Communication"),
        communication_not_overlapped: total("Communication(Not Overlapped)"),
        free: total("Free"),
      },
      expected.overlap_ns,
    );
  }

  function checkCommunicationAndMarks(capture, { communication, marks }) {
    const named = (role, key) =>
      capture
        .withRole(role)
        .map(({ name, start_ns, duration_ns }) => ({ [key]: name, start_ns, duration_ns }));
    const times = ({ start_ns, duration_ns }) => [start_ns, duration_ns];
    assert.deepEqual(named("collective", "name"), communication?.operators ?? []);
    assert.equal(capture.withRole("plane_task").length, communication?.plane_tasks ?? 0);
    assert.deepEqual(named("mark", "message"), marks?.host ?? []);
    assert.deepEqual(capture.withRole("device_mark").map(times), (marks?.device ?? []).map(times));
  }

  function checkSameLinks(capture, raw, limits) {
    const names = ({ kind, src_name, dst_name }) => `${kind} ${src_name} ${dst_name}`;
    assert.deepEqual(capture.links.map(names), raw.links.map(names));
    for (const [i, link] of capture.links.entries()) {
      assertWithin(link.src_ts_ns, raw.links[i].src_ts_ns, limits.host, link.src_name);
      assertWithin(link.dst_ts_ns, raw.links[i].dst_ts_ns, limits.device, link.dst_name);
    }
    for (const role of ["call", "kernel", "task", "collective", "plane_task"]) {
      const byName = (one) => tally(one.withRole(role), (slice) => slice.name);
      assert.deepEqual(byName(capture), byName(raw), role);
    }
  }

  /** Compares a spread of kernels with the vendor's table, which has two or three decimals. */
  async function checkMetrics(capture, table) {
    const kernels = capture.withRole("kernel");
    const rows = parseCsv(table.toString());
    assert.equal(kernels.length, rows.length);
    let compared = 0;
    for (let i = 0; i < rows.length; i += 1 + 3 * Math.floor(rows.length / 12)) {
      for (let j = i; j < Math.min(i + 3, rows.length); j++) {
        const { metrics } = (await capture.detail(kernels[j].id)).kernel;
        const columns = Object.keys(rows[j]);
        for (const column of columns.slice(columns.indexOf("Context ID") + 1)) {
          const value = Number(rows[j][column]);
          // The vendor prints zeros for the vector side of a mixed kernel at level 0.
          const lacksSide = column.startsWith("aiv_") && Number(rows[j].aiv_total_cycles) === 0;
          if (!Number.isNaN(value) && !lacksSide) {
            const limit = /cube_utilization|aicore_time|exe_time/.test(column) ? 0.005 : 0.00051;
            const actual = metrics[column] ?? 0;
            assert.ok(Math.abs(actual - value) <= limit, `${column}: ${actual}`);
            compared += value > 0;
          }
        }
      }
    }
    assert.ok(compared > 4);
  }

  for (const set of profSets) {
    test(`${set}: the raw records give the expected results exactly`, async () => {
      const captures = await open(set, "raw");
      const expected = expectedOf(set).captures;
      assert.equal(captures.length, expected.length);
      for (const [i, capture] of captures.entries()) {
        assert.equal(capture.path, expected[i].directory);
        assert.equal(capture.rank ?? -1, expected[i].rank_id);
        assert.equal(warned(capture, "killed_run"), Number(set === "310b-killed-run"));
        assert.equal(warned(capture, "damaged_file") + warned(capture, "unknown_records"), 0);
        await checkSlices(capture, expected[i]);
        checkCommunicationAndMarks(capture, expected[i]);
        await checkLinks(capture, expected[i].links);
        checkTotals(capture, expected[i]);
      }
    });

    for (const source of ["sqlite", "trace", "db"].filter((source) => profForm(set, source))) {
      test(`${set}: the ${source} form alone gives the same slices and links`, async () => {
        const raw = await open(set, "raw");
        const captures = await open(set, source);
        assert.equal(captures.length, raw.length);
        for (const [i, capture] of captures.entries()) {
          checkSameLinks(capture, raw[i], limitsOf(set, source));
        }
      });
    }

    const [, table] =
      Object.entries(profFiles(set)).find(([path]) => /op_summary_/.test(path)) ?? [];
    for (const source of table?.includes("total_cycles") ? ["raw", "sqlite"] : []) {
      test(`${set}: hardware counters from ${source} equal the vendor's table`, async () => {
        await checkMetrics((await open(set, source))[0], table);
      });
    }
  }

  test("raw and parsed counters agree where there are block counts and no table", async () => {
    const metrics = [];
    for (const source of ["raw", "sqlite"]) {
      const [capture] = await open("910b-level1-div", source);
      metrics.push((await capture.detail(capture.withRole("kernel")[7].id)).kernel.metrics);
    }
    assert.deepEqual(Object.keys(metrics[0]).sort(), Object.keys(metrics[1]).sort());
    assert.ok(metrics[0]["aiv_time(us)"] > 0);
    for (const [name, value] of Object.entries(metrics[1])) {
      assert.ok(Math.abs(metrics[0][name] - value) <= value * 1e-9, name);
    }
  });

  test("garbage counters are flagged", async () => {
    for (const source of ["raw", "sqlite"]) {
      assert.equal(warned((await open("910b-2025-eye", source))[0], "implausible_counters"), 1);
    }
  });

  test("a kernel that never ended is shown with its launch, whatever the source", async () => {
    const set = "310b-kernel-never-ends";
    for (const source of ["raw", "sqlite", "trace"]) {
      const run = await server.upload({ ...profForm(set, "raw"), ...profForm(set, source) });
      const [capture] = run.captures;
      assert.deepEqual([capture.source, capture.kernels], [source, 0]);
      assert.equal(warned(capture, "unfinished_kernel"), 1);
      const slices = await server.list(`${capture.url}/slices`);
      const [hung, ...others] = slices.filter((slice) => slice.unfinished);
      assert.deepEqual([hung.name, String(endOf(hung)), others], ["LpNormV2", capture.last_ns, []]);
      const { chain } = await server.get(`${capture.url}/slices/${hung.id}`);
      assert.deepEqual(
        chain.slice(-2).map((slice) => slice.name),
        ["Node@launch", "LpNormV2"],
      );
      const { verdict, items } = await server.get(`${run.url}/findings`);
      assert.equal(verdict, "The kernel LpNormV2 started and never ended.");
      assert.deepEqual(items[0].evidence[0].slices, [hung.id]);
    }
  });

  test("prof_events_mix has its summary and its list of links from every form", async () => {
    const folder = ["captures", "prof_events_mix"];
    const [expected] = JSON.parse(readReference(...folder, "expected.json")).ranks;
    const flows = parseCsv(readReference(...folder, "flows.csv"));
    const keys = ["rank", "devices", "counter_samples", "first_ns", "last_ns", "links_by_kind"];
    for (const source of ["raw", "sqlite", "trace", "db"]) {
      const [capture] = await open("910b-events-mix", source);
      // A trace also holds the exporter's overlap tracks, and durations that it rounded.
      const more = source === "trace" ? [] : ["slices", "tracks", "last_slice_end_ns"];
      for (const key of [...keys, "kernels", ...more]) {
        assert.deepEqual(capture[key], expected[key], `${key} from ${source}`);
      }
      assertWithin(capture.kernel_total_ns, expected.kernel_total_ns, capture.kernels, source);
      assert.equal(capture.links.length, flows.length);
      for (const [i, link] of capture.links.entries()) {
        for (const key of ["kind", "src_name", "src_ts_ns", "dst_name"]) {
          assert.equal(link[key], flows[i][key]);
        }
        assertWithin(link.dst_ts_ns, flows[i].dst_ts_ns, source === "db" ? 0 : 1, source);
      }
    }
  });

  test("a cut database gives way to the raw records, and alone gives what is left", async () => {
    const set = "910b-events-mix";
    const parsed = profForm(set, "sqlite");
    const path = Object.keys(parsed).find((name) => name.endsWith("ascend_task.db"));
    parsed[path] = parsed[path].subarray(0, 20_480);
    const [whole] = (await server.upload({ ...profForm(set, "raw"), ...parsed })).captures;
    assert.deepEqual([whole.source, whole.kernels], ["raw", 300]);
    const [part] = (await server.upload(parsed)).captures;
    assert.equal(part.source, "sqlite");
    assert.ok(part.kernels > 0 && part.kernels < 300);
    assert.ok(part.warnings.some(({ code, file }) => code === "damaged_file" && file === path));
  });

  test("a real hwts log is decoded and paired", async () => {
    const expected = expectedOf("hwts-log-2020");
    // The log comes alone. These made-up description files turn each tick into a nanosecond.
    const { captures } = await server.upload({
      "PROF/device_0/data/hwts.data.0.slice_0": readFileSync(
        referencePath("prof", "hwts-log-2020", "hwts.slice_0"),
      ),
      "PROF/device_0/info.json.0":
        '{"platform_version":"1","DeviceInfo":[{"hwts_frequency":"1000"}]}',
      "PROF/device_0/start_info.0": '{"collectionTimeBegin":"0","clockMonotonicRaw":"0"}',
      "PROF/device_0/host_start.log.0": "clock_monotonic_raw: 0\ncntvct: 0\n",
      "PROF/device_0/dev_start.log.0": "cntvct: 0\n",
    });
    const capture = await view(captures[0]);
    const tasks = capture.withRole("task");
    assert.equal(tasks.length, expected.tasks);
    assert.equal(sum(tasks.map((task) => task.duration_ns)), expected.total_ticks);
    assert.equal(new Set(tasks.map((task) => task.track)).size, expected.streams);
    assert.equal(warned(capture, "unpaired_task_record"), expected.unpaired_log_records);
    assert.equal(warned(capture, "unfinished_task"), expected.starts - expected.ends);
    const { args, ...first } = await capture.detail(tasks[0].id);
    assert.deepEqual(
      {
        stream: args["Physic Stream Id"],
        task_id: args["Task Id"],
        start_counter: first.start_ns,
        end_counter: String(endOf(first)),
      },
      expected.first_task,
    );
  });
});
