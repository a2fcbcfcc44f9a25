import { runPath } from "../kit/api";
import { useFetch, useFetchAll } from "../kit/fetch";
import { language } from "../kit/i18n";
import { useRoute } from "../kit/router";
import { useStore } from "../kit/store";
import type { Capture, Run } from "../kit/types";
import { TimelinePage } from "../timeline";

export function App() {
  useStore(language);
  const id = useRoute().path[1];
  const run = useFetch<Run>(id ? runPath(id) : null).data;
  const captures = useFetchAll<Capture>(id ? `${runPath(id)}/captures` : null).data;
  return run && captures ? <TimelinePage run={run} captures={captures} /> : null;
}
