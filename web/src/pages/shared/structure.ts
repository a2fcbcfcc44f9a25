// Categories, phases and kinds of iteration: the same names and colours on every page.
import type { Category } from "#api";
import { term } from "../../components/Layout";
import { defineText } from "../../kit/i18n";
import type { Token } from "../../kit/theme";

export type CategoryName = Category["category"];

/** Two that share a colour seldom both take much of one model. */
export const CATEGORY_COLORS = {
  matmul: "blue",
  convolution: "teal",
  attention: "violet",
  moe: "green",
  norm: "pink",
  rope: "lilac",
  activation: "mint",
  softmax: "plum",
  elementwise: "sky",
  embedding: "olive",
  kv_cache: "teal",
  quantization: "yellow",
  layout: "sand",
  copy: "brown",
  sampling: "plum",
  optimizer: "olive",
  communication: "orange",
  other: "muted",
} satisfies Record<CategoryName, Token>;

export const structureTerms = defineText(
  {
    category: term("Category", "What the kernels do, inferred from their names."),
    categories: {
      matmul: "Matmul",
      convolution: "Convolution",
      attention: "Attention",
      moe: "Experts",
      norm: "Norm",
      rope: "RoPE",
      activation: "Activation",
      softmax: "Softmax",
      elementwise: "Elementwise",
      embedding: "Embedding",
      kv_cache: "KV cache",
      quantization: "Quantization",
      layout: "Layout and casts",
      copy: "Copies",
      sampling: "Sampling",
      optimizer: "Optimizer",
      communication: "Communication",
      other: "Other",
    },
    phases: {
      data_loading: "Data loading",
      forward: "Forward",
      recomputation: "Recomputation",
      backward: "Backward",
      optimizer: "Optimizer",
    },
    kinds: {
      prefill: "Prefill",
      decode: "Decode",
      mixed: "Mixed",
      training: "Training",
      null: "Unknown kind",
    },
    kind: term("Kind", "A mixed iteration prefills some requests and decodes others."),
    layerName: (index: number | string) => `Layer ${index}`,
  },
  {
    category: term("类别", "Kernel 的用途，根据其名称推断。"),
    categories: {
      matmul: "矩阵乘",
      convolution: "卷积",
      attention: "注意力",
      moe: "专家",
      norm: "归一化",
      rope: "RoPE",
      activation: "激活",
      softmax: "Softmax",
      elementwise: "逐元素",
      embedding: "Embedding",
      kv_cache: "KV 缓存",
      quantization: "量化",
      layout: "排布与类型转换",
      copy: "拷贝",
      sampling: "采样",
      optimizer: "优化器",
      communication: "通信",
      other: "其他",
    },
    phases: {
      data_loading: "数据加载",
      forward: "前向",
      recomputation: "重计算",
      backward: "反向",
      optimizer: "优化器",
    },
    kinds: {
      prefill: "Prefill",
      decode: "Decode",
      mixed: "混合",
      training: "训练",
      null: "类型未知",
    },
    kind: term("类型", "混合迭代同时对部分请求做 Prefill、对其余请求做 Decode。"),
    layerName: (index) => `第 ${index} 层`,
  },
);
