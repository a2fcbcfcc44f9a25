import { term } from "../../components/Layout";
import { defineText, plural } from "../../kit/i18n";

export const t = defineText(
  {
    facts: (captures: number, steps: number) =>
      [plural(captures, "capture"), steps > 0 && plural(steps, "step")].filter(Boolean).join(" · "),
    meanStep: term(
      "Mean step time",
      "From the end of the previous step's work on the device to the end of a step's own, averaged over steps and ranks. With no step marks, steps are the iterations, and this is of the kind that takes most time.",
    ),

    artifacts: (count: number) => plural(count, "artifact"),
    picture: "Where a step goes",
    pictureNote: "Computing is shared out by kernel time.",
    findings: "Findings",
    findingsNote: "Ranked by what a fix would gain.",
    impact: "The share of the profiled time that a fix could take off.",
    severities: { critical: "Critical", high: "High", medium: "Medium", low: "Low", info: "Note" },
    action: "Do this",
    caution: "Caution",
    tryIt: "What if this were fixed?",
    showMore: (left: string) => `Show more (${left} left)`,
    noFindings: "No findings",
    noFindingsWhy:
      "No rule found anything worth fixing. The health report below tells which analyses had the data they need.",

    stepTime: "Step time",
    oneBarPer: "One bar for each",
    byRank: "By rank",
    byStep: "By step",
    allRanks: "All ranks",
    meanOfSteps: "Mean of the steps.",
    meanOfRanks: "Mean of the ranks.",
    meanOfSample: "Mean of an even sample.",
    clickRank: "Click to see this rank's steps",
    clickStep: "Click to see this step on every rank",
    stepTable: "Every rank and step",

    settings: "Analysis settings",
    report: "Report",
    reportHint: "Download this page as one file that opens with no server",
    settingsNote: "The uploaded files are analysed again. Leave a field empty for its default.",
  },
  {
    facts: (captures, steps) => `${captures} 个采集${steps > 0 ? ` · ${steps} 个迭代` : ""}`,
    meanStep: term(
      "平均迭代耗时",
      "从上一个迭代的设备任务结束到本迭代的设备任务结束，对所有迭代和 Rank 取平均。没有迭代标记时，按识别出的迭代计算，并取耗时最多的那一类。",
    ),

    artifacts: (count) => `${count} 个产物`,
    picture: "一个迭代的时间去向",
    pictureNote: "计算时间按 Kernel 耗时分摊。",
    findings: "诊断结果",
    findingsNote: "按修复后可节省的时间排序。",
    impact: "修复后可缩短的时间占采集时长的比例。",
    severities: { critical: "严重", high: "高", medium: "中", low: "低", info: "提示" },
    action: "建议",
    caution: "注意",
    tryIt: "假设已解决",
    showMore: (left) => `显示更多（还有 ${left} 项）`,
    noFindings: "没有诊断结果",
    noFindingsWhy: "各项规则均未发现值得修复的问题。下方的健康报告列出了哪些分析具备所需的数据。",

    stepTime: "迭代耗时",
    oneBarPer: "每个条形代表",
    byRank: "按 Rank",
    byStep: "按迭代",
    allRanks: "全部 Rank",
    meanOfSteps: "各迭代的平均值。",
    meanOfRanks: "各 Rank 的平均值。",
    meanOfSample: "均匀抽样的平均值。",
    clickRank: "点击以查看该 Rank 的各迭代",
    clickStep: "点击以查看该迭代在各 Rank 上的情况",
    stepTable: "各 Rank 各迭代明细",

    settings: "分析设置",
    report: "报告",
    reportHint: "把本页下载为单个文件，无需服务器即可打开",
    settingsNote: "将重新分析已上传的文件。留空则使用默认值。",
  },
);
