// One run: its tabs and the chosen page, or its progress while it has no results yet.

import { useRef } from "preact/hooks";
import { openDialogs } from "../components/Dialog";
import { Empty, Failure, Loading } from "../components/Status";
import { words } from "../components/words";
import { failedWith, getAll, runPath } from "../kit/api";
import { describeFailure } from "../kit/failures";
import { useLoad } from "../kit/fetch";
import { pageHref } from "../kit/links";
import { href } from "../kit/router";
import { useStore } from "../kit/store";
import type { Artifact, Capture, PageProps, Run } from "../kit/types";
import { NotesButton } from "../pages/notes/Notes";
import { Pending } from "../pages/runs/Pending";
import { EditButton } from "../pages/runs/RunActions";
import { isBusy, useRun } from "../pages/runs/run";
import { RunCaptures } from "../pages/shared/rankNames";
import { Frame } from "./Frame";
import { PAGES } from "./pages";
import { useTabs } from "./Tabs";
import { t } from "./text";

function Banner({ run, error }: { run: Run; error?: Error }) {
  if (!error && !isBusy(run) && !run.error) return null;
  return (
    <p class="banner" role="status">
      {error?.message ?? (run.error ? t.updateFailed(describeFailure(run.error)) : t.updating)}
    </p>
  );
}

function pageName(id: string): string {
  return PAGES.find((page) => page.id === id)?.tab.label ?? id;
}

function byRank(a: Capture, b: Capture): number {
  return (a.rank ?? Number.MAX_SAFE_INTEGER) - (b.rank ?? Number.MAX_SAFE_INTEGER);
}

/** A new revision mounts the page anew, so it waits until no dialog is open. */
function useShownRevision(latest: number | undefined): number | undefined {
  const shown = useRef(latest);
  if (useStore(openDialogs) === 0 || !shown.current) shown.current = latest;
  return shown.current;
}

export function RunView({ id, pageId }: { id: string; pageId: string }) {
  const fetched = useRun(id);
  const run = fetched.data;
  const revision = useShownRevision(run?.revision);
  const published = useLoad(revision ? `${id} ${revision}` : null, async (signal) => {
    const [all, artifacts] = await Promise.all([
      getAll<Capture>(`${runPath(id)}/captures`, {}, signal),
      getAll<Artifact>(`${runPath(id)}/artifacts`, {}, signal),
    ]);
    return { revision, artifacts, captures: all.filter(({ error }) => !error).sort(byRank) };
  });

  const props: PageProps | undefined = run &&
    published.data && {
      run,
      captures: published.data.captures,
      artifacts: published.data.artifacts,
    };
  const pages = PAGES.filter((page) => props && (page.applies?.(props) ?? true));
  const page = pages.find((candidate) => candidate.id === pageId);
  const { tabs, subtabs } = useTabs(id, pages, page);

  const error = fetched.error ?? published.error;
  if (failedWith(error, "not_found")) {
    return (
      <Frame title={t.noRun}>
        <Empty title={t.noRun}>
          {t.noRunWhy}
          <a href={href([])}>{words.allRuns}</a>
        </Empty>
      </Frame>
    );
  }
  const name = run && (
    <span class="run-name" title={run.name}>
      {run.name}
    </span>
  );
  if (!run || !published.data || !props) {
    const retry = fetched.error ? fetched.reload : published.reload;
    return (
      <Frame title={run?.name ?? words.runs} bar={name}>
        {error ? (
          <Failure error={error} retry={retry} />
        ) : run && !revision ? (
          <Pending run={run} />
        ) : (
          <Loading />
        )}
      </Frame>
    );
  }

  return (
    <Frame
      title={`${page?.tab.label ?? t.noPage} · ${run.name}`}
      contentKey={`${pageId} ${published.data.revision}`}
      fullWindow={page?.fullWindow}
      tools={
        <>
          <NotesButton run={run} page={page?.id ?? "overview"} pageName={pageName} />
          <EditButton run={run} />
        </>
      }
      banner={
        <>
          {subtabs}
          <Banner run={run} error={fetched.error} />
        </>
      }
      bar={
        <>
          {name}
          {tabs}
        </>
      }
    >
      {page ? (
        <RunCaptures.Provider value={props.captures}>
          <page.component {...props} />
        </RunCaptures.Provider>
      ) : (
        <Empty title={t.noPage}>
          <a href={pageHref(id, "overview")}>{t.toOverview}</a>
        </Empty>
      )}
    </Frame>
  );
}
