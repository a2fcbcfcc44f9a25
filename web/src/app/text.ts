import { defineText } from "../kit/i18n";

export const t = defineText(
  {
    pages: "Pages of this run",
    otherLanguage: "中文",
    toDark: "Use the dark theme",
    toLight: "Use the light theme",
    shortcuts: "Keyboard shortcuts",
    keys: {
      tabs: "Go to that tab of the run",
      search: "Search the page's first table",
      rows: "Move between the rows of a table",
      open: "Open a row",
      close: "Close a dialog or a list",
      help: "Show this list; in the timeline, its own",
    },
    noPage: "There is no such page",
    noRun: "There is no such run",
    noRunWhy: "It was deleted, or the link is from another server.",
    toOverview: "Go to the overview",
    crashed: "This page could not be drawn",
    updating: "Analysing again. The previous results are shown until it is done.",
    updateFailed: (reason: string) =>
      `The last analysis failed, so these are the previous results. ${reason}`,
  },
  {
    pages: "该运行记录的页面",
    otherLanguage: "English",
    toDark: "切换到深色主题",
    toLight: "切换到浅色主题",
    shortcuts: "键盘快捷键",
    keys: {
      tabs: "切换到对应的标签页",
      search: "搜索本页的第一个表格",
      rows: "在表格的行之间移动",
      open: "打开一行",
      close: "关闭对话框或列表",
      help: "显示本列表；在时间线中显示时间线的快捷键",
    },
    noPage: "页面不存在",
    noRun: "运行记录不存在",
    noRunWhy: "它已被删除，或者该链接来自另一台服务器。",
    toOverview: "前往概览",
    crashed: "页面无法显示",
    updating: "正在重新分析，完成之前显示的是上一次的结果。",
    updateFailed: (reason) => `最近一次分析失败，当前显示的是上一次的结果。${reason}`,
  },
);
