// A compiled kernel object: its flags and its kernels.
import type { KernelObject, ObjectKernel } from "#api";
import { columnsOf } from "../../components/columns";
import { Facts } from "../../components/Facts";
import { Badge, Card } from "../../components/Layout";
import { PagedTable } from "../../components/PagedTable";
import { Empty, Loaded } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { formatBytes, formatHex, UNKNOWN } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import type { ArtifactProps } from "../../kit/types";
import { useAnalysis } from "../artifacts/useAnalysis";
import { t } from "./text";

function columns(): Column<ObjectKernel>[] {
  const column = columnsOf<ObjectKernel>();
  const type = ({ meta }: ObjectKernel) =>
    [meta?.kernel_type, meta?.tik && "TIK", meta?.mc2 && "MC2"].filter(Boolean).join(", ") ||
    UNKNOWN;
  const args = ({ meta }: ObjectKernel) =>
    meta?.args
      ?.map(({ kind, size }) => (size === null ? kind : `${kind} (${formatBytes(size)})`))
      .join(", ") || UNKNOWN;
  return [
    column.name("name", t.symbol),
    column.text("tiling_key", t.tilingKey),
    { key: "type", term: t.kernelType, cell: type },
    { key: "ratio", term: t.ratio, cell: ({ meta }) => meta?.ratio ?? UNKNOWN },
    { key: "args", term: t.args, kind: "name", cell: args, exact: args },
    { key: "offset", term: t.offset, kind: "number", cell: ({ offset }) => formatHex(offset) },
    column.bytes("size", words.size),
  ];
}

function Content(object: KernelObject) {
  const sizes = (bytes: KernelObject["arg_bytes"]) =>
    [...new Set(bytes)].map(formatBytes).join(", ");
  const marks = [
    object.simt && (
      <Badge key="simt" tone="accent">
        SIMT
      </Badge>
    ),
    object.lccl && (
      <Badge key="lccl" tone="accent">
        LCCL
      </Badge>
    ),
    object.sanitizer && (
      <Badge key="sanitizer" tone="warning">
        {t.sanitizer}
      </Badge>
    ),
  ];
  return (
    <>
      <Card title={t.object}>
        <Facts
          facts={[
            [t.arch, object.arch ?? formatHex(object.e_flags)],
            [t.linkage, wordsFor(t.linkages, `${object.e_type}`)],
            [t.debugLine, object.debug_line ? words.yes : words.no],
            [t.marks, marks.some(Boolean) && <span class="chips">{marks}</span>],
            [t.argBytes, sizes(object.arg_bytes)],
            [t.stackBytes, sizes(object.stack_bytes)],
          ]}
        />
      </Card>
      <Card title={t.kernels} note={object.kernels.length}>
        {object.kernels.length > 0 ? (
          <PagedTable id="kernels" label={t.kernels} rows={object.kernels} columns={columns()} />
        ) : (
          <Empty title={t.noKernels} />
        )}
      </Card>
    </>
  );
}

export default function ObjectPage({ path }: ArtifactProps) {
  return (
    <Loaded from={useAnalysis<KernelObject>(path)}>{(object) => <Content {...object} />}</Loaded>
  );
}
