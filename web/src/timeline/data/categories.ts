// The category of each kernel name, loaded once the timeline is first coloured by it.
import type { KernelTotal } from "#api";
import { capturePath, getAll } from "../../kit/api";
import { evenSample } from "../../kit/lists";
import type { Timeline } from "../timeline";

/** Ranks run the same kernels, but for those of different pipeline stages. */
const MOST_CAPTURES = 8;

export function followCategories(timeline: Timeline): void {
  let isAsked = false;
  const load = async () => {
    if (isAsked || !timeline.state.value.byCategory) return;
    isAsked = true;
    const lists = await Promise.all(
      evenSample(timeline.captures, MOST_CAPTURES).map(({ id }) =>
        getAll<KernelTotal>(
          `${capturePath(timeline.run, id)}/operators`,
          { by: "name" },
          timeline.signal,
        ),
      ),
    );
    const named = lists
      .flat()
      .flatMap(({ name, category }) => (name && category ? [[name, category] as const] : []));
    timeline.categories.set(new Map(named));
  };
  const check = () => void load().catch(timeline.fail);
  timeline.follow([timeline.state], check);
  check();
}
