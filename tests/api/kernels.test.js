import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { demoFolder, runProgram, tempFolder } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { useServer } from "../support/server.js";
import {
  companionOf,
  kernelTable,
  launchConfig,
  objectOf,
  opProfile,
  SYMBOL,
  simulatedTrace,
  visualData,
} from "./kernel_dumps.js";

const NAMES = [`${SYMBOL}_11`, `${SYMBOL}_1`, `${SYMBOL}_18446744073709551616`];
const soc = "Ascend910B3"; // 20 cube and 40 vector cores.
const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1e-6, `${actual}`);

describe("kernels", () => {
  const server = useServer();

  /** The run, with each artifact in full under its path. */
  async function upload(files, query) {
    const run = await server.upload(files, query);
    run.at = {};
    for (const { id, path } of await server.list(`${run.url}/artifacts`)) {
      const url = `${run.url}/artifacts/${id}`;
      run.at[path] = { ...(await server.get(url)), url };
    }
    return run;
  }
  const findings = async (run, lang) =>
    Object.fromEntries(
      (await server.list(`${run.url}/findings`, { lang })).map((f) => [f.code, f]),
    );

  test("slack is what dealing the blocks out to the cores leaves idle", async () => {
    const random = seededRandom(3);
    const rows = Array.from({ length: 300 }, () => [
      `Op${random.between(0, 9)}`,
      random.pick(["AI_CORE", "AI_VECTOR_CORE"]),
      random.between(1, 9000) / 10,
      random.between(1, 130),
      random.between(2, 3),
    ]);
    const { captures } = await server.upload({ "kernel_details.csv": kernelTable(rows) });
    const url = `${captures[0].url}/kernels`;
    assert.deepEqual((await server.get(url)).cores, null);
    const query = { device: 3, cube_cores: 7, vector_cores: 16 };
    const entries = await server.list(`${url}/entries`, { ...query, sort: "-slack_us" });
    assert.deepEqual((await server.get(url, query)).devices, [2, 3]);
    assert.ok(entries.length > 10);
    for (const [place, entry] of entries.entries()) {
      const cores = entry.unit === "cube" ? 7 : 16;
      const core = entry.unit === "cube" ? "AI_CORE" : "AI_VECTOR_CORE";
      let slack = 0;
      for (const [, , us, blocks] of rows.filter(
        (row) => row[0] === entry.type && row[1] === core && row[4] === 3,
      )) {
        const loads = Array(cores).fill(0);
        for (let block = 0; block < blocks; block++) {
          loads[block % cores]++;
        }
        slack += loads.reduce((sum, load) => sum + us * (1 - load / loads[0]), 0) / cores;
      }
      near(entry.slack_us, slack);
      assert.ok(place === 0 || entry.slack_us <= entries[place - 1].slack_us);
    }
    await server.expect(404, "GET", url, { query: { device: 0 } });
    for (const bad of [{ soc: "Ascend9" }, { cube_cores: 4 }, { ...query, cube_cores: 0 }]) {
      await server.expect(400, "GET", url, { query: bad });
    }
  });

  test("a long kernel on few cores is a finding, and leads to its dumps", async () => {
    const table = kernelTable([
      ["Gather", "AI_VECTOR_CORE", 800, 4],
      ["Tiny", "AI_VECTOR_CORE", 40, 1],
      ["MatmulAllReduce", "MIX_AIC", 900, 2],
      ["Full", "AI_CORE", 900, 40],
    ]);
    const files = { "kernel_details.csv": table, "a.o": objectOf(NAMES), "b.o": objectOf(["add"]) };
    const run = await upload({ ...files, ...opProfile("op", Array(40).fill(99)) }, { soc });
    const { idle_cores: finding } = await findings(run);
    assert.deepEqual([finding.impact_ns, finding.subject.name], [720_000, "aclnnGather"]);
    assert.match(finding.detail, /only 4 of 40 cores/);
    const entry = await server.get(
      `${run.captures[0].url}/kernels/entries/${finding.evidence[0].item}`,
    );
    assert.deepEqual(entry.artifacts.map(({ path }) => path).sort(), ["a.o", "op"]);
    assert.equal(entry.grids[0].occupancy.idle, 36);

    const family = await server.upload(files, { soc: "Ascend910B" });
    assert.equal((await server.get(`${family.captures[0].url}/kernels`)).cores, null);
    const { stdout } = await runProgram([
      "analyze",
      "--full",
      tempFolder(files),
      "--set",
      `soc=${soc}`,
    ]);
    assert.match(stdout, /Kernels that leave cores idle\n.*\n.*720.*aclnnGather/);
  });

  test("each kernel slice of the demo has its entry", async () => {
    const folder = await demoFolder("--ranks", 2, "--steps", 1, "--layers", 1, "--fault", "none");
    const run = await server.upload(folder, { soc });
    const { url } = run.captures[0];
    const { kernels } = await server.get(`${url}/kernels`);
    const entry = kernels.find(({ unit, launches }) => unit !== "comm" && launches > 1);
    const slices = await server.list(`${url}/slices`, { q: entry.name });
    const others = slices.filter(({ id, name }) => name === entry.name && id !== entry.slice);
    assert.equal((await server.get(`${url}/slices/${others.at(-1).id}/kernel`)).id, entry.id);
    await server.expect(404, "GET", `${url}/slices/99999999/kernel`);
  });

  test("objects, companions and saved launches agree with each other, or say so", async () => {
    const object = objectOf(NAMES);
    const gzipLike = Buffer.concat([Buffer.from("1f8b08", "hex"), Buffer.alloc(61)]);
    const run = await upload({
      [`new/${SYMBOL}.o`]: object,
      "new/renamed.json": companionOf(NAMES, object),
      [`old/${SYMBOL}.o`]: objectOf(NAMES, { more: [".init_array_sanitizer_file_mapping"] }),
      [`old/${SYMBOL}.json`]: companionOf(NAMES.slice(1), object),
      "host.o": objectOf(["main"], { machine: 62 }),
      "dumpData_1_7/kernel_config.bin": launchConfig(),
      "dumpData_1_7/aicore_binary.o": object,
      "dumpData_1_7/input_0.bin": Buffer.alloc(70_000),
      "dumpData_1_7/input_1.bin": gzipLike,
      "bare/kernel_config.bin": launchConfig(),
    });
    assert.equal(Object.keys(run.at).length, 6);
    const { kernels } = run.at[`new/${SYMBOL}.o`].analysis;
    assert.deepEqual(
      kernels.map(({ tiling_key }) => tiling_key),
      ["11", "1", null],
    );
    assert.deepEqual(kernels[0].meta.args[1], { kind: "output", pointer: 1, size: 64 });
    const fresh = run.at["new/renamed.json"].analysis;
    const stale = run.at[`old/${SYMBOL}.json`].analysis;
    assert.deepEqual([fresh.sha256_ok, fresh.kernels_ok], [true, true]);
    assert.deepEqual([stale.sha256_ok, stale.kernels_ok], [false, false]);
    assert.deepEqual(fresh.input_dtypes, ["int32", "bool"]);

    const { analysis: launch } = await server.get(run.at.dumpData_1_7.url, { soc });
    assert.deepEqual(launch.symbols, [{ name: NAMES[1], offset: 16 }]);
    assert.deepEqual([launch.launch_id, launch.roles], [7, ["input", "output"]]);
    assert.deepEqual([launch.inputs[0].status, launch.inputs[1].status], ["ok", "ok"]);
    assert.deepEqual([launch.occupancy.verdict, launch.occupancy.tail], ["tail", 10]);
    assert.deepEqual(Object.keys(await findings(run)).sort(), [
      "incomplete_launch",
      "sanitized_kernel",
      "stale_companion",
    ]);
  });

  test("operator profiles give starved blocks, and one finding for each cause", async () => {
    const launch = { name: "lone", op_type: "vector", soc, block_dim: "2", duration: 9 };
    const row = [{ value: ["0", "vector0", "8.0"] }, { value: ["1", "vector0", "NA"] }];
    const point = { bw: 2, computility: 10, point: [6, 9], ratio: "0.9", bw_name: "GM" };
    const rooflines = [{ ...point, ratio: "NA" }, point];
    const run = await upload(
      {
        ...opProfile("k/0", [96, 96, 1, 7]),
        ...opProfile("k/1", [96, 40], 1700),
        ...opProfile("even", Array(40).fill(99)),
        "v/visualize_data.bin": visualData(
          [5, { ...launch, block_detail: { row } }],
          [13, { advice: "compute bound", multiple_rooflines: [{ title: "GM", rooflines }] }],
        ),
      },
      { soc },
    );
    const { vector, overhead_us } = run.at["k/0"].analysis;
    assert.deepEqual([vector.starved, vector.imbalance, vector.bound], [2, 1.92, "mte2"]);
    assert.equal(overhead_us, 4);
    const starved = await server.list(`${run.at["k/0"].url}/blocks`, { is_starved: true });
    assert.deepEqual([starved[0].block_id, starved[1].vec_us], [2, 1.75]);
    const [metric] = await server.list(`${run.at["k/0"].url}/metrics`, { name: "aiv_time(us)" });
    assert.deepEqual([metric.min, metric.mean, metric.sum], [1, 50, 200]);
    const lone = run.at.v.analysis;
    assert.deepEqual(
      [lone.vector.rows, lone.roofline.side, lone.rooflines.length],
      [1, "compute", 2],
    );

    const found = await findings(run, "zh");
    assert.deepEqual(
      Object.values(found).map(({ code, impact_ns }) => [code, impact_ns]),
      [
        ["underfilled_launch", 95_000],
        ["uneven_blocks", 46_000],
        ["throttled_launch", 5555],
      ],
    );
    assert.match(found.uneven_blocks.detail, /4 个核中有 2 个.*另有 1 处/s);
  });

  test("a simulation is read from one kind of trace, and has a timeline", async () => {
    const trace = (core) => JSON.stringify(simulatedTrace(core));
    const run = await upload({
      "both/trace.json": trace("core0.veccore0"),
      "both/core0.veccore0/trace.json": trace("core0.veccore0"),
      "each/core0.veccore0/trace.json": trace("core0.veccore0"),
      "each/core1.veccore0/trace.json": trace("core1.veccore0"),
      "each/core0.veccore0/core0.veccore0_code_exe.csv": "",
      "each/core1.veccore0/core1.veccore0_code_exe_20260101000000000.csv":
        "code,call_count,cycles,running_time(us)\nC:/a.cpp:3,1,5,0.1\nC:/a.cpp:9,1,50,1\n",
      "packed/visualize_data.bin": visualData([2, simulatedTrace("core0.veccore0")]),
    });
    for (const path of ["both", "each", "packed"]) {
      const { events, busy_us, wait_us } = run.at[path].analysis.trace["core0.veccore0"].VECTOR;
      assert.deepEqual([events, wait_us, run.at[path].has_timeline], [2, 2.5, true], path);
      near(busy_us, 0.5004);
    }
    assert.deepEqual(run.at.each.analysis.lines, {
      "core0.veccore0": { rows: 0, top: null },
      "core1.veccore0": { rows: 2, top: { path: "C:/a.cpp", line: 9, cycles: 50 } },
    });
    assert.equal((await server.list(`${run.at.each.url}/lines`))[0].line, 9);
    await server.expect(404, "GET", `${run.at.each.url}/blocks`);
  });

  test("a cut or inconsistent dump fails alone, naming its file and the cause", async () => {
    const object = objectOf(NAMES);
    const cutTable = opProfile("table", [1, 2]);
    cutTable["table/PipeUtilization.csv"] = cutTable["table/PipeUtilization.csv"].slice(0, -14);
    const run = await upload({
      "good.o": objectOf(NAMES, { meta: Buffer.from("010004000300000004006800", "hex") }),
      "cut.o": object.subarray(0, 300),
      "cut.json": companionOf(NAMES, object).slice(0, 90),
      "lists/kernel_config.bin": launchConfig({ input_size: "1" }),
      "magic/kernel_config.bin": launchConfig({ magic: "OTHER" }),
      "number/kernel_config.bin": launchConfig({ block_dim: "0x10" }),
      "simulator/trace.json": JSON.stringify(simulatedTrace("core0.veccore0")).slice(0, 200),
      "v/visualize_data.bin": visualData([5, { name: "k" }]).subarray(0, 15),
      ...cutTable,
    });
    const causes = {
      "cut.o": /cut\.o: .*cut or damaged/,
      "cut.json": /cut\.json: /,
      lists: /lists\/kernel_config\.bin: .*different lengths/,
      magic: /`magic`.*OTHER/,
      number: /`block_dim`.*0x10/,
      simulator: /trace\.json: the file is cut short/,
      v: /visualize_data\.bin: /,
      table: /PipeUtilization\.csv: /,
    };
    for (const [path, cause] of Object.entries(causes)) {
      assert.match(run.at[path].error?.detail ?? "no error", cause);
    }
    const { analysis, warnings } = run.at["good.o"];
    assert.deepEqual([analysis.kernels[0].meta.kernel_type, warnings[0].count], ["aiv", 3]);
  });

  test("a simulator's trace with a byte order mark and a path in a local encoding is read", async () => {
    const trace = JSON.stringify({ source: "/\xbc\xd3.cpp", ...simulatedTrace("core0.veccore0") });
    const run = await upload({
      "simulator/trace.json": Buffer.from(`\xef\xbb\xbf${trace}`, "latin1"),
    });
    assert.equal(run.at.simulator.analysis.trace["core0.veccore0"].VECTOR.events, 2);
  });

  test("a small dump cannot ask for a huge analysis by repeating one part", async () => {
    const argument = "000500010000000000010002";
    const meta = Buffer.from(`0400b004${argument.repeat(100)}`, "hex");
    const rooflines = Array.from({ length: 300 }, (_, ratio) => ({ ratio }));
    const chart = { title: "t".repeat(50_000), rooflines };
    const run = await upload({
      "one.o": objectOf(["k"], { meta }),
      "shared.o": objectOf(Array(300).fill("k"), { meta, described: ["k"] }),
      "v/visualize_data.bin": visualData([5, { name: "k" }], [13, { multiple_rooflines: [chart] }]),
    });
    assert.equal(run.at["one.o"].analysis.kernels[0].meta.args.length, 100);
    assert.match(run.at["shared.o"].error.detail, /overlap/);
    const { roofline, rooflines: points } = run.at.v.analysis;
    assert.deepEqual([roofline.ratio, points.length, points[0].title.length], [299, 300, 200]);
  });

  test("no damage to a binary dump crashes a worker", async () => {
    const random = seededRandom(8);
    const visual = visualData([5, { name: "k", duration: 1 }], [2, simulatedTrace("c")], [13, {}]);
    const damage = (bytes, from) => {
      const copy = Buffer.from(bytes);
      for (let i = 0; i < 6; i++) {
        copy[random.between(from, copy.length - 1)] = random.pick([0, 1, 0x7f, 0x80, 0xff]);
      }
      return copy;
    };
    const files = { "good.o": objectOf(NAMES) };
    for (let i = 0; i < Number(process.env.NPUSCOPE_DAMAGES ?? 60); i++) {
      files[`${i}.o`] = damage(files["good.o"], 20);
      files[`${i}/visualize_data.bin`] = damage(visual, 0);
    }
    const codes = Object.values((await upload(files)).at).map(({ error }) => error?.code);
    assert.ok(codes.includes("damaged_file") && codes.includes(undefined));
    assert.ok(!codes.includes("worker_crashed"), server.output.stderr);
  });
});
