// One launch as the sanitizer or msprof op saved it: its kernel and the bytes of its arguments.
import type { LaunchArgument, SavedLaunch } from "#api";
import { columnsOf } from "../../components/columns";
import { Facts } from "../../components/Facts";
import { Badge, Card, type Tone } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { Table } from "../../components/Table";
import { words } from "../../components/words";
import { formatHex } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import type { ArtifactProps } from "../../kit/types";
import { useAnalysis } from "../artifacts/useAnalysis";
import { Verdict } from "../kernels/parts";
import { t as kernels } from "../kernels/text";
import { t } from "./text";

const TONES: Record<string, Tone> = { ok: "good", missing: "danger", size_mismatch: "danger" };

type Argument = LaunchArgument & { role?: string };

function Content(launch: SavedLaunch) {
  const column = columnsOf<Argument>();
  const rows: Argument[] = launch.inputs.map((input, place) => ({
    ...input,
    role: launch.roles?.[place],
  }));
  if (launch.tiling) rows.push({ ...launch.tiling, role: "tiling" });
  const symbols = (launch.symbols ?? []).map(({ name, offset }) => (
    <div key={name}>
      {name} <span class="muted">{formatHex(offset)}</span>
    </div>
  ));
  return (
    <>
      <Card title={t.launch}>
        <Facts
          facts={[
            [t.kernelName, launch.kernel_name],
            [t.symbols, symbols.length > 0 && symbols],
            [t.tilingKey, launch.tiling_key],
            [kernels.unit, wordsFor(kernels.units, launch.unit)],
            [kernels.blockDim, launch.block_dim],
            [
              kernels.occupancy,
              launch.occupancy && <Verdict key="verdict" verdict={launch.occupancy.verdict} />,
            ],
            [words.device, launch.device_id],
            [t.launchId, launch.launch_id],
            [t.ffts, launch.ffts ? words.yes : words.no],
          ]}
        />
      </Card>
      <Card title={t.arguments}>
        <Table
          label={t.arguments}
          rows={rows}
          columns={[
            column.name("file", t.file),
            column.text("role", t.role),
            {
              key: "status",
              term: words.state,
              cell: ({ status }) => (
                <Badge tone={TONES[status]}>{wordsFor(t.states, status)}</Badge>
              ),
            },
            column.bytes("size", words.size, { bar: true }),
          ]}
        />
      </Card>
    </>
  );
}

export default function SavedLaunchPage({ path }: ArtifactProps) {
  return (
    <Loaded from={useAnalysis<SavedLaunch>(path)}>{(launch) => <Content {...launch} />}</Loaded>
  );
}
