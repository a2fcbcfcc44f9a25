// From a kernel's slice to its registry entry, its object and its operator profiles.
import type { RegistryDetail } from "#api";
import { Icon } from "../../components/Icon";
import { capturePath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { pageHref } from "../../kit/links";
import { groupBy } from "../../kit/lists";
import { ArtifactLinks } from "./Entry";
import { t } from "./text";

export function KernelLinks({
  run,
  capture,
  slice,
}: {
  run: string;
  capture: string;
  slice: number;
}) {
  const { data: entry, loading } = useFetch<RegistryDetail>(
    `${capturePath(run, capture)}/slices/${slice}/kernel`,
  );
  if (!entry || loading) return null;
  // There is room for one line; the registry entry lists them all.
  const firstOfEachKind = [...groupBy(entry.artifacts, ({ kind }) => kind).values()].flatMap(
    (group) => group.slice(0, 1),
  );
  return (
    <p class="evidence">
      <a href={pageHref(run, "kernels", { capture, device: entry.device, item: entry.id })}>
        <Icon name="arrow" />
        {t.inRegistry}
      </a>
      <ArtifactLinks run={run} artifacts={firstOfEachKind} />
    </p>
  );
}
