// One launch under msprof op, alone or beside another.
import type { OpMetric, OpProfile } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Badge, Card, Metric, Metrics } from "../../components/Layout";
import { Picker } from "../../components/Picker";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { formatCount, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { useRoute } from "../../kit/router";
import type { ArtifactProps } from "../../kit/types";
import { useAnalysis } from "../artifacts/useAnalysis";
import { Marks } from "../kernels/Entry";
import { ChipPicker, CoresMetric, formatMicros, PipeShares, Verdict } from "../kernels/parts";
import { t as kernels } from "../kernels/text";
import { Blocks } from "./Blocks";
import { Comparison } from "./Comparison";
import { usePeers } from "./peer";
import { formatGibPerS, formatKib, SIDES } from "./profile";
import { Roofline } from "./Roofline";
import { t } from "./text";

function Figures(profile: OpProfile) {
  const { occupancy, current_mhz, overhead_us } = profile;
  return (
    <Metrics>
      <Metric term={t.duration} value={formatMicros(profile.duration_us)} />
      {overhead_us !== null && <Metric term={t.overhead} value={formatMicros(overhead_us)} />}
      <Metric term={kernels.blockDim} value={formatCount(profile.block_dim)} />
      {profile.cores && <CoresMetric cores={profile.cores} />}
      {occupancy && (
        <Metric
          term={kernels.efficiency}
          value={formatPercent(occupancy.efficiency)}
          note={<Verdict verdict={occupancy.verdict} />}
        />
      )}
      {!!current_mhz && (
        <Metric
          term={t.frequency}
          value={`${current_mhz} MHz`}
          note={profile.throttled && <Badge tone="danger">{t.throttled}</Badge>}
        />
      )}
    </Metrics>
  );
}

function Memory(profile: OpProfile) {
  if (profile.gm_kib === null && profile.l2_hit === null) return null;
  return (
    <Metrics>
      <Metric term={t.traffic} value={formatKib(profile.gm_kib)} />
      <Metric term={t.bandwidth} value={formatGibPerS(profile.gm_gibps)} />
      <Metric term={t.l2} value={formatPercent(profile.l2_hit)} />
      <Metric term={t.vectorOps} value={formatCount(profile.vector_ops)} />
      <Metric term={t.conflict} value={formatPercent(profile.max_conflict)} />
    </Metrics>
  );
}

function longestBlockUs(...profiles: OpProfile[]): number {
  return Math.max(
    ...profiles.flatMap((profile) => SIDES.map((side) => profile[side]?.max_us ?? 0)),
  );
}

function Charts({
  path,
  profile,
  beside,
}: {
  path: string;
  profile: OpProfile;
  beside?: OpProfile;
}) {
  const sides = SIDES.flatMap((name) => (profile[name] ? [{ name, side: profile[name] }] : []));
  return (
    <>
      {sides.length === 0 && <Empty title={t.noBlocks}>{t.noBlocksWhy}</Empty>}
      <div class="columns">
        {sides.map(({ name, side }) => (
          <Blocks
            key={name}
            path={path}
            name={name}
            side={side}
            topUs={beside && longestBlockUs(profile, beside)}
          />
        ))}
      </div>
      {sides.some(({ side }) => side.shares) && (
        <Card title={t.pipes} note={t.pipesNote}>
          <div class="card-body pipe-sides">
            {sides.map(({ name, side }) => (
              <PipeShares key={name} side={name} pipes={side} />
            ))}
          </div>
        </Card>
      )}
      <Roofline all={profile.rooflines} advice={profile.advice} />
    </>
  );
}

function Counters({ path }: { path: string }) {
  const column = columnsOf<OpMetric>();
  return (
    <DataTable<OpMetric>
      id="counters"
      title={t.metrics}
      note={t.metricsNote}
      path={`${path}/metrics`}
      pageSize={15}
      columns={[
        column.name("name", t.counter),
        column.text("file", t.file),
        column.number("min", t.least),
        column.number("mean", words.mean),
        column.number("max", t.most),
      ]}
      empty={<Empty title={t.noCounters} />}
    />
  );
}

export default function OpProfilePage(props: ArtifactProps) {
  const { artifact, path } = props;
  const { params } = useRoute();
  const query = { soc: params.get("soc") };
  const peers = usePeers(props);
  const peerPath = peers.peer?.path ?? null;
  const own = useAnalysis<OpProfile>(path, query);
  const other = useAnalysis<OpProfile>(peerPath, query);

  const alone = (profile: OpProfile) => (
    <>
      <Figures {...profile} />
      {!profile.cores && <p class="muted">{kernels.noCores}</p>}
      <Charts path={path} profile={profile} />
      <Memory {...profile} />
      <Counters path={path} />
    </>
  );
  const beside = (profile: OpProfile, otherPath: string, otherProfile: OpProfile) => (
    <>
      <Comparison own={profile} other={otherProfile} />
      <div class="columns">
        <div class="rows">
          <h2>{`${t.thisOne}: ${artifact.path}`}</h2>
          <Charts path={path} profile={profile} beside={otherProfile} />
        </div>
        <div class="rows">
          <h2>{`${t.other}: ${peers.peer?.title}`}</h2>
          <Charts path={otherPath} profile={otherProfile} beside={profile} />
        </div>
      </div>
    </>
  );
  return (
    <Loaded from={own}>
      {(profile) => (
        <>
          <header class="page-header">
            <h2>{profile.name}</h2>
            <p class="muted spacer">
              {[profile.unit && wordsFor(kernels.units, profile.unit), profile.soc]
                .filter(Boolean)
                .join(" · ")}{" "}
              <Marks {...profile} />
            </p>
            <ChipPicker />
            {peers.choices.length > 0 && (
              <Picker
                wide
                label={t.compareWith}
                value={peers.value}
                choices={[["", t.alone], ...peers.choices]}
                onChange={peers.choose}
              />
            )}
          </header>
          {peers.isAbsent && <Empty title={t.noPeer} />}
          {peers.error && <Empty title={peers.error.message} />}
          {peerPath ? (
            <Loaded from={other}>{(loaded) => beside(profile, peerPath, loaded)}</Loaded>
          ) : (
            alone(profile)
          )}
        </>
      )}
    </Loaded>
  );
}
