// Seeds in the shapes of the vendor's tables and results that neither the demo nor the unit tests
// write. Each is {path: content}; all are synthetic.

const OPERATOR = "hcom_allReduce__612_0_1";
const GROUP = "5862276093215481612";
const START = "1767225600000100.250";

const operator = {
  "Communication Time Info": {
    "Start Timestamp(us)": Number(START),
    "Elapse Time(ms)": 3,
    "Transit Time(ms)": 1,
    "Wait Time(ms)": 1.5,
    "Synchronization Time(ms)": 1.25,
    "Idle Time(ms)": 0.5,
  },
  "Communication Bandwidth Info": {
    RDMA: {
      "Transit Size(MB)": 16,
      "Transit Time(ms)": 1,
      "Large Packet Ratio": 1,
      "Size Distribution": { "8.0": [2, 1] },
    },
  },
};
const link = { "Transport Type": "RDMA", "Transit Size(MB)": 16, "Transit Time(ms)": 1 };
const inStep = (key, value) => JSON.stringify({ step1: { p2p: {}, collective: { [key]: value } } });

const results = (rank) => ({
  [`r${rank}_ascend_pt/profiler_info_${rank}.json`]: "{}",
  [`r${rank}_ascend_pt/ASCEND_PROFILER_OUTPUT/communication.json`]: inStep(
    `${OPERATOR}@${GROUP}`,
    operator,
  ),
  [`r${rank}_ascend_pt/ASCEND_PROFILER_OUTPUT/communication_matrix.json`]: inStep(
    `allreduce-top1@${GROUP}`,
    { [`${rank}-${1 - rank}`]: { ...link, "Op Name": OPERATOR } },
  ),
  [`r${rank}_ascend_pt/ASCEND_PROFILER_OUTPUT/step_trace_time.csv`]:
    "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage," +
    "Bubble,Preparing\n0,1,900.5,2000,1000,3000,100,3000.5,0,10\n",
});

export const tableSeeds = [
  { ...results(0), ...results(1) },
  { "communication.json": JSON.stringify({ [`${OPERATOR}@${GROUP}`]: operator }) },
  {
    "operator_details.csv":
      "Name,Host Self Duration(us),Host Total Duration(us),Device Self Duration(us)," +
      "Device Total Duration(us)\naten::mm,1.5,4,2,2\naten::mm,1,3,0,2\n",
    "op_statistic.csv":
      "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Max Time(us)\n" +
      "0,MatMul,AI_CORE,2,9,4,5\n1,MatMul,AI_CORE,1,4,4,4\n",
    "api_statistic.csv": "Level,API Name,Time(us),Count,Min(us),Max(us)\nacl,aclrtFree,3,2,1,2\n",
  },
];

const key = `'${OPERATOR}' AS hccl_op_name, '${GROUP}' AS group_name, 'step1' AS step, 'collective' AS type`;

export const resultsDatabase = {
  "analysis.db": [
    "--",
    `CREATE TABLE CommAnalyzerTime AS SELECT ${key}, ${START} AS start_timestamp, 3 AS elapse_time, 1 AS transit_time, 1.5 AS wait_time, 1 AS synchronization_time, 0.5 AS idle_time`,
    `CREATE TABLE CommAnalyzerBandwidth AS SELECT ${key}, 'RDMA' AS transport_type, 16 AS transit_size, 1 AS transit_time, 1 AS large_packet_ratio, 8 AS package_size, 2 AS count, 1 AS total_duration`,
    `CREATE TABLE CommAnalyzerMatrix AS SELECT ${key}, 16 AS transit_size, 1 AS transit_time, 0 AS src_rank, 1 AS dst_rank, 'RDMA' AS transport_type, 'a' AS op_name`,
    "CREATE TABLE StepTraceTime AS SELECT 9 AS computing, 2 AS communication_not_overlapped, 1 AS overlapped, 3 AS communication, 1 AS free, 12 AS stage, 0 AS bubble, 1 AS preparing, 1 AS step, 0 AS deviceId",
  ].join("\n"),
};

const csv = 'Name,Start Time(us),Duration(us),Shapes\nAdd,1767225600000100.250\t,2.5,"""8,8"""\n';

/** Whole files, as spreadsheets save them. */
export const csvSeeds = [
  csv,
  `\uFEFFA title\r\n\r\n${csv.replaceAll("\n", "\r\n")}N/A,1.76723E+15,"1,234.5",\r\n`,
  "Op Name;Start Time(us);Duration(us)\nAdd;'1767225600000100,25;1.234,5\nMul;2;1\u00A0234\n",
  Buffer.from(`\uFEFF${csv.replaceAll(",", "\t")}\u52A0\t1\t2\t\u{1F600}\n`, "utf16le"),
  Buffer.concat([Buffer.from(csv), Buffer.from("bcd3b7a82c312c322cd6d0", "hex")]),
];
