import { defineText } from "../../kit/i18n";

export const t = defineText(
  {
    title: "Notes",
    none: "No notes yet",
    noneWhy: "A note remembers the view that it was written on, with its zoom and selection.",
    newNote: "New note",
    text: "Text of the note",
    prompt: "What should others see here?",
    pin: "Pin to this view",
    add: "Add",
    edit: "Edit the note",
    delete: "Delete the note",
    confirm: "Delete for good",
    edited: "edited",
    open: (page: string) => `Open the view: ${page}`,
  },
  {
    title: "备注",
    none: "还没有备注",
    noneWhy: "备注会记住写下时的视图，包括缩放和选中内容。",
    newNote: "新备注",
    text: "备注内容",
    prompt: "希望他人在这里看到什么？",
    pin: "关联到当前视图",
    add: "添加",
    edit: "编辑备注",
    delete: "删除备注",
    confirm: "永久删除",
    edited: "已编辑",
    open: (page) => `打开视图：${page}`,
  },
);
