import { defineText } from "../../kit/i18n";

export const t = defineText(
  {
    title: "API reference",
    lead: "Every path is below /api/v1.",
    search: "Filter the routes",
    noMatch: "No route matches",
    conventions: "Conventions",
    parameters: "Parameters",
    required: "required",
    body: "Request body",
    status: (status: string) => `Reply ${status}`,
    otherStatus: "Any other reply",
    roles: { public: "no token", viewer: "viewer", editor: "editor", admin: "admin" },
  },
  {
    title: "API 参考",
    lead: "所有路径都位于 /api/v1 之下。接口说明为英文。",
    search: "筛选接口",
    noMatch: "没有匹配的接口",
    conventions: "约定",
    parameters: "参数",
    required: "必填",
    body: "请求体",
    status: (status) => `响应 ${status}`,
    otherStatus: "其他响应",
    roles: { public: "无需令牌", viewer: "查看者", editor: "编辑者", admin: "管理员" },
  },
);
