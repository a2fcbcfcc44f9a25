// One run: its tabs and the chosen page, or its progress while it has no results yet.

import { useRef } from "preact/hooks";
import { openDialogs } from "../components/Dialog";
import { Empty, Failure, Loading } from "../components/Status";
import { words } from "../components/words";
import { failedWith, getAll, runPath } from "../kit/api";
import { describeFailure } from "../kit/failures";
import { useLoad } from "../kit/fetch";
import { pageHref } from "../kit/links";
import { href, useRoute } from "../kit/router";
import { useStore } from "../kit/store";
import type { Artifact, Capture, PageProps, Run } from "../kit/types";
import { NotesButton } from "../pages/notes/Notes";
import { Pending } from "../pages/runs/Pending";
import { EditButton } from "../pages/runs/RunActions";
import { isBusy, useRun } from "../pages/runs/run";
import { RunCaptures } from "../pages/shared/rankNames";
import { Frame } from "./Frame";
import { PAGES, type RunPage } from "./pages";
import { t } from "./text";

/** A tab leads back to the view in which its page was left, but for the rank chosen since. */
function Tabs({ run, pages, current }: { run: string; pages: RunPage[]; current?: RunPage }) {
  const { params } = useRoute();
  const left = useRef(new Map<string, Record<string, string>>()).current;
  if (current) left.set(current.id, Object.fromEntries(params));
  const capture = current?.perCapture ? params.get("capture") : null;
  const target = (page: RunPage) => {
    const view = left.get(page.id);
    const isElsewhere = page.perCapture && capture && view?.capture !== capture;
    return pageHref(run, page.id, isElsewhere ? { capture } : view);
  };
  return (
    <nav class="tabs" aria-label={t.pages}>
      {pages.map((page) => (
        <a key={page.id} href={target(page)} aria-current={page === current ? "page" : undefined}>
          {page.tab.label}
        </a>
      ))}
    </nav>
  );
}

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
  if (!run || !published.data) {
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

  const props: PageProps = {
    run,
    captures: published.data.captures,
    artifacts: published.data.artifacts,
  };
  const pages = PAGES.filter((page) => page.applies?.(props) ?? true);
  const page = pages.find((candidate) => candidate.id === pageId);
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
      banner={<Banner run={run} error={fetched.error} />}
      bar={
        <>
          {name}
          <Tabs run={id} pages={pages} current={page} />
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
