// The server's failures as people should read them. Its details are in English, and for programs.
import { language } from "./i18n";

/** What a detail ends with for those who call the API: "; GET /api/v1/runs lists them". */
const API_HINT = /; (GET|POST) \/api\/v1.*$/s;

/** These say all that the detail does. */
const CHINESE: Readonly<Record<string, string>> = {
  not_found: "找不到该内容，它可能已被删除。",
  not_ready: "本次运行的分析尚未完成。",
  unauthorized: "请先登录。",
  forbidden: "当前角色无权执行此操作。",
  stale: "其他人已修改了该内容，请刷新后重试。",
  disk_full: "服务器磁盘已满。",
  shutting_down: "服务器正在关闭。",
  store_damaged: "分析结果已损坏，重试即可重新生成。",
  store_outdated: "分析结果来自旧版本，重试即可重新生成。",
  empty_upload: "上传的内容为空。",
  sql_busy: "正在执行的查询过多，请稍后重试。",
  sql_timeout: "查询超时，请缩小范围。",
  sql_too_many_rows: "查询结果的行数超过上限，请加上 LIMIT。",
  sql_out_of_memory: "查询超过了内存上限。",
  memory_limit: "分析超过了内存上限。请调大 --worker-memory-bytes 后重新分析。",
  time_limit: "分析超过了时间上限。请调大 --worker-seconds 后重新分析。",
  not_exported: "该目录只有原始数据。请先用 torch_npu.profiler.profiler.analyse 导出。",
  no_events: "文件中没有可读取的事件。",
};

/** Here the detail has particulars, such as a file or a place in a query, so it follows. */
const CHINESE_LEADS: Readonly<Record<string, string>> = {
  nothing_usable: "上传的内容中没有可识别的性能数据",
  damaged_archive: "压缩包已损坏",
  damaged_file: "文件已损坏",
  damaged_json: "JSON 已损坏",
  truncated: "文件被截断",
  inconsistent_dump: "文件内容自相矛盾",
  original_damaged: "服务器上保存的原始文件已损坏",
  too_large: "超过了大小上限",
  too_many_files: "文件数量超过上限",
  bad_sql: "SQL 有误",
  sql_not_allowed: "只允许 SELECT 查询",
  bad_parameter: "参数有误",
  bad_setting: "设置有误",
  bad_body: "提交的内容有误",
  path_conflict: "已存在同名但内容不同的文件",
  run_incomplete: "本次运行的结果不完整",
  run_failed: "分析失败",
  capture_failed: "该采集无法读取",
  artifact_failed: "该产物无法读取",
  slurm_refused: "Slurm 拒绝了该作业",
};

export function describeFailure({ code, detail }: { code: string; detail: string }): string {
  const plain = detail.replace(API_HINT, "");
  if (language.value !== "zh") return plain;
  return CHINESE[code] ?? `${CHINESE_LEADS[code] ?? "操作失败"}（服务器信息：${plain}）`;
}
