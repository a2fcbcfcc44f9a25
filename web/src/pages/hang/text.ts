import type { HangRank } from "#api";
import { term } from "../../components/Layout";
import { defineText } from "../../kit/i18n";

export const t = defineText(
  {
    title: "Hang",
    lead: "Which rank held the job up, by the flight records of its collectives.",
    none: "No operation is unfinished, and none is mismatched",
    withoutDump: (ranks: string) => `No flight record could be read for: ${ranks}.`,
    graph: "Who waits for whom",
    graphNote: "An arrow points to the rank that is waited for.",
    notWaiting: "Waits for nobody",
    noRecord: "No flight record",
    camps: "What each camp called",
    ranks: "Where each rank stands",
    ranksNote: "A row shows that rank's last operations.",
    role: term("Role", "A victim only waits."),
    roles: { culprit: "Culprit", victim: "Victim", bystander: "Bystander" },
    allRoles: "All roles",
    group: term("Group"),
    sequence: term(
      "Number",
      "Collectives count from 1 in each group. Sends and receives count apart.",
    ),
    operation: term("Operation", "HCCL does not record its name."),
    site: term("Line", "The innermost Python frame outside PyTorch."),
    waiting: "Waiting",
    finished: "Finished",
    unfinished: "Unfinished",
    entries: (who: string) => `Last operations: ${who}`,
    entriesNote: "A row shows its stack.",
    noEntries: "The record holds no operation. Some keep only the unfinished ones.",
    stack: "Stack, outermost first",
  },
  {
    title: "卡死",
    lead: "根据各 Rank 的通信记录，判断是哪个 Rank 卡住了任务。",
    none: "没有未完成或不一致的通信操作",
    withoutDump: (ranks) => `以下 Rank 没有可读取的记录：${ranks}。`,
    graph: "谁在等待谁",
    graphNote: "箭头指向被等待的 Rank。",
    notWaiting: "未在等待",
    noRecord: "没有记录文件",
    camps: "各方调用了什么",
    ranks: "各 Rank 所处的位置",
    ranksNote: "点击一行可查看该 Rank 最后的通信操作。",
    role: term("角色", "受害者只是在等待。"),
    roles: { culprit: "根因", victim: "受害者", bystander: "无关" },
    allRoles: "全部角色",
    group: term("通信组"),
    sequence: term("序号", "集合通信在每个通信组内从 1 开始计数，收发操作单独计数。"),
    operation: term("操作", "HCCL 不记录操作名称。"),
    site: term("代码行", "PyTorch 之外最内层的 Python 栈帧。"),
    waiting: "等待中",
    finished: "已完成",
    unfinished: "未完成",
    entries: (who) => `最后的通信操作：${who}`,
    entriesNote: "点击一行可查看其调用栈。",
    noEntries: "该记录中没有通信操作。有些记录只保留未完成的操作。",
    stack: "调用栈（由外向内）",
  },
);

export type Call = Pick<
  HangRank,
  "group" | "group_description" | "sequence" | "operation" | "inputs" | "call_site"
>;

export function groupName({ group, group_description: about }: Call): string {
  return about && about !== "undefined" ? `${group} (${about})` : (group ?? "");
}

export const callName = (call: Call) =>
  `${call.operation ?? ""} #${call.sequence} · ${t.group[0]} ${groupName(call)}`;
