// The JSON file that the compiler writes beside a kernel object.
import type { KernelCompanion } from "#api";
import { Facts } from "../../components/Facts";
import { Badge, Card } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { formatBytes } from "../../kit/format";
import type { ArtifactProps } from "../../kit/types";
import { useAnalysis } from "../artifacts/useAnalysis";
import { t as kernels } from "../kernels/text";
import { t } from "./text";

function check(isOk: boolean | null | undefined) {
  if (typeof isOk !== "boolean") return <span class="muted">{t.noObject}</span>;
  return <Badge tone={isOk ? "good" : "danger"}>{isOk ? t.matches : t.differs}</Badge>;
}

export default function CompanionPage({ path }: ArtifactProps) {
  return (
    <Card title={t.companion}>
      <Loaded from={useAnalysis<KernelCompanion>(path)}>
        {(file) => (
          <Facts
            facts={[
              [t.kernelName, file.kernel_name],
              [t.coreType, file.core_type],
              [t.ratio, file.ratio],
              [kernels.blockDim, file.block_dim ?? t.atLaunch],
              [t.tilingBytes, file.tiling_bytes !== null && formatBytes(file.tiling_bytes)],
              [t.tilingKeys, file.tiling_keys.filter(Boolean).join(", ")],
              [t.inputs, file.input_dtypes.join(", ")],
              [t.outputs, file.output_dtypes.join(", ")],
              [t.hashOk, check(file.sha256_ok)],
              [t.kernelsOk, check(file.kernels_ok)],
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
