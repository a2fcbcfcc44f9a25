// The profile that one is set beside: another of its run, or one of another run.
import type { Choice } from "../../components/Controls";
import { artifactPath, runPath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import { formatInstant } from "../../kit/format";
import { setParams, useRoute } from "../../kit/router";
import type { Artifact, ArtifactProps, Run } from "../../kit/types";

export interface Peers {
  /** The values are "RUN/ARTIFACT"; a run whose profiles are not known yet is "RUN/". */
  choices: Choice[];
  value: string;
  choose: (value: string) => void;
  peer?: { path: string; title: string };
  /** The chosen run has no such profile. */
  isAbsent: boolean;
  error?: Error;
}

export function usePeers({ run, artifact, artifacts }: ArtifactProps): Peers {
  const { params } = useRoute();
  const alike = (list: readonly Artifact[]) =>
    list.filter(({ kind, error }) => kind === artifact.kind && !error);
  const own = alike(artifacts).filter(({ id }) => id !== artifact.id);
  // A run with no capture is all dumps, so the likelier to have one.
  const runs = (useFetchAll<Run>("/runs").data ?? [])
    .filter(({ id, revision }) => revision > 0 && id !== run.id)
    .sort((a, b) => Math.sign(a.capture_count) - Math.sign(b.capture_count));

  const otherId = params.get("beside_run");
  const listed = useFetchAll<Artifact>(otherId ? `${runPath(otherId)}/artifacts` : null);
  const isListed = !!listed.data && !listed.loading && !listed.error;
  const theirs = isListed ? alike(listed.data ?? []) : [];
  const wanted = params.get("beside");
  const chosen = otherId
    ? (theirs.find(({ id }) => id === (wanted ?? artifact.id)) ?? theirs[0])
    : own.find(({ id }) => id === wanted);
  const owner = otherId ?? run.id;
  const titleIn = (name: string | undefined, { path }: Artifact) =>
    [name, path].filter(Boolean).join(" · ");

  return {
    choices: [
      ...own.map(({ id, path }): Choice => [`${run.id}/${id}`, path]),
      ...runs.flatMap(({ id, name, created_ns }): Choice[] =>
        id === otherId && theirs.length > 0
          ? theirs.map((one) => [`${id}/${one.id}`, titleIn(name, one)])
          : [[`${id}/`, `${name} · ${formatInstant(created_ns)}`]],
      ),
    ],
    value: chosen || otherId ? `${owner}/${chosen?.id ?? ""}` : "",
    choose(value) {
      const [runId, id] = value.split("/");
      setParams({ beside_run: runId && runId !== run.id ? runId : null, beside: id || null });
    },
    peer: chosen && {
      path: artifactPath(owner, chosen.id),
      title: titleIn(runs.find(({ id }) => id === otherId)?.name, chosen),
    },
    isAbsent: isListed && !chosen,
    error: listed.error,
  };
}
