import { defineText } from "../../kit/i18n";

export const t = defineText(
  {
    title: "SQL",
    lead: "Any SELECT in SQLite's dialect, over all ranks. Times are ns from the run's start.",
    query: "Query",
    run: "Run",
    running: "Running…",
    examples: "Examples",
    exampleNames: {
      totals: "Totals by name",
      latency: "Kernels that waited longest after launch",
      shapes: "Device time by operator and shapes",
      ranks: "Step time by rank",
    },
    tables: "Tables",
    tablesNote: "Ids count within a capture, so join on capture too.",
    result: "Result",
    rows: (count: string) => `${count} ${count === "1" ? "row" : "rows"}`,
    leads: "A row opens its slice in the timeline.",
    noRows: "The query gave no rows",
  },
  {
    title: "SQL",
    lead: "对所有 Rank 执行任意 SQLite 方言的 SELECT。时间为相对运行起点的纳秒数。",
    query: "查询",
    run: "执行",
    running: "正在执行…",
    examples: "示例",
    exampleNames: {
      totals: "按名称汇总",
      latency: "下发后等待最久的 Kernel",
      shapes: "按算子和 Shape 统计设备耗时",
      ranks: "各 Rank 的迭代耗时",
    },
    tables: "表",
    tablesNote: "id 只在单个采集内唯一，因此连接时还需匹配 capture。",
    result: "结果",
    rows: (count) => `${count} 行`,
    leads: "点击一行可在时间线中打开其切片。",
    noRows: "查询没有返回任何行",
  },
);
