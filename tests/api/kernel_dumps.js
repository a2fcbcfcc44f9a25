// Synthetic dumps about kernels, written from the formats' layouts. They hold no code.
import { createHash } from "node:crypto";

export const SYMBOL = "Gather_0123456789abcdef0123456789abcdef";

/** pack([2, 7], [8, 1n]): little-endian numbers, each after its width. */
function pack(...fields) {
  return Buffer.concat(
    fields.map(([width, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
      return bytes.subarray(0, width);
    }),
  );
}

const record = (type, value) => Buffer.concat([pack([2, type], [2, value.length]), value]);
const bigEndian = (...fields) => Buffer.concat(fields.map((field) => pack(field).reverse()));
const argument = (kind, size) => bigEndian([2, 5], [2, 2], [8, 0x10000 + kind], [8, size]);

/** A vector kernel with an input, an output of 64 bytes, and tiling. */
const META = Buffer.concat([
  record(1, pack([4, 3])),
  record(4, Buffer.concat([argument(2, -1), argument(3, 64), argument(7, 16)])),
]);

/** An ELF object with a kernel of 16 bytes for each name, and `meta` for those `described`. */
export function objectOf(
  names,
  { machine = 4137, meta = META, described = names, more = [] } = {},
) {
  let strings = "\0";
  const intern = (text) => {
    strings += `${text}\0`;
    return strings.length - text.length - 1;
  };
  const symbols = names.map((name, i) =>
    pack([4, intern(name)], [1, 0x12], [1, 0], [2, 2], [8, 16 * i], [8, 16]),
  );
  const sections = [
    [".strtab", 3],
    [".text", 1, Buffer.alloc(16 * names.length)],
    [".symtab", 2, Buffer.concat([Buffer.alloc(24), ...symbols])],
    ...described.map((name) => [`.ascend.meta.${name}`, 7, meta]),
    ...more.map((name) => [name, 1, Buffer.alloc(8)]),
  ].map(([name, type, content]) => ({ name: intern(name), type, content }));
  sections[0].content = Buffer.from(strings);

  let offset = 64;
  const bodies = [];
  const headers = sections.map(({ name, type, content }) => {
    const place = [4, 4, 8, 8, 8, 8, 4, 4, 8, 8];
    const values = [name, type, 0, 0, offset, content.length, 1, 1, 1, type === 2 ? 24 : 0];
    bodies.push(content, Buffer.alloc(-content.length & 7));
    offset += content.length + (-content.length & 7);
    return pack(...place.map((width, i) => [width, values[i]]));
  });
  const widths = [2, 2, 4, 8, 8, 8, 4, 2, 2, 2, 2, 2, 2];
  const values = [2, machine, 1, 0, 0, offset, 0x930000, 64, 0, 0, 64, sections.length + 1, 1];
  const identity = Buffer.from("7f454c46020101".padEnd(32, "0"), "hex");
  const header = pack(...widths.map((width, i) => [width, values[i]]));
  return Buffer.concat([identity, header, ...bodies, Buffer.alloc(64), ...headers]);
}

export const companionOf = (names, object) =>
  JSON.stringify({
    binFileName: SYMBOL,
    blockDim: 8,
    kernelName: SYMBOL,
    kernelList: names.map((kernelName) => ({ kernelName })),
    sha256: createHash("sha256").update(object).digest("hex"),
    supportInfo: { inputs: [{ dtype: "int32" }, null, [{ dtype: "bool" }]] },
  });

export const launchConfig = (changes) =>
  JSON.stringify({
    bin_path: "/elsewhere/aicore_binary.o",
    block_dim: "50",
    device_id: "1",
    ffts: "N",
    input_path: "/elsewhere/input_0.bin;/elsewhere/input_1.bin",
    input_size: "70000;64",
    kernel_name: "renamed",
    magic: "RT_DEV_BINARY_MAGIC_ELF_AIVEC",
    tiling_key: "1",
    ...changes,
  });

/** A vector launch of 100 us whose blocks take these times, 90% of them loading. */
export const opProfile = (folder, times, mhz = 1800) => ({
  [`${folder}/OpBasicInfo.csv`]:
    "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Current Freq,Rated Freq,\n" +
    `${SYMBOL}_1,vector,100.0,${times.length},NA,0,${mhz},1800,\n`,
  [`${folder}/PipeUtilization.csv`]: [
    "block_id,sub_block_id,aic_time(us),aiv_time(us),aiv_vec_time(us),aiv_mte2_time(us),\n",
    ...times.map((us, i) => `${i},vector0,NA,${us},${us / 4},${us * 0.9},\n`),
  ].join(""),
});

/** visualize_data.bin from [type, JSON] pairs. */
export const visualData = (...blocks) =>
  Buffer.concat(
    blocks.flatMap(([type, value]) => {
      const payload = Buffer.from(JSON.stringify(value));
      const padding = -payload.length & 3;
      const header = pack([8, payload.length + padding], [1, type], [1, padding], [2, 0x5a5a]);
      return [header, payload, Buffer.alloc(padding)];
    }),
  );

/** Two overlapping instructions, and two waits that overlap too. */
export function simulatedTrace(pid) {
  const event = (ph, name, ts, more) => ({ ph, name, pid, tid: "VECTOR", ts, ...more });
  const traceEvents = [
    event("X", "VADD", 1.0004, { dur: 0.5 }),
    event("X", "VMUL", 1, { dur: 0.25 }),
    event("B", "WAIT_FLAG", 2, { id: "1" }),
    event("B", "WAIT_FLAG", 3, { id: "2" }),
    event("E", "WAIT_FLAG", 4, { id: "1" }),
    event("E", "WAIT_FLAG", 3.5, { id: "2" }),
  ];
  return { profilingType: "op", traceEvents };
}

/** kernel_details.csv from [name, core type, us, block dim, device] rows. */
export const kernelTable = (rows) =>
  [
    "Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim,Device_id\n",
    ...rows.map(
      ([name, core, us, blocks, device = 0], i) =>
        `aclnn${name},${name},${core},${1000 * (i + 1)}.000,${us},${blocks},${device}\n`,
    ),
  ].join("");
