// The tabs of a run: one for each question, and below them the pages that answer the chosen one.
import { useRef } from "preact/hooks";
import { pageHref } from "../kit/links";
import { useRoute } from "../kit/router";
import { QUESTIONS, type RunPage } from "./pages";
import { t } from "./text";

/** A tab leads back to the view in which its page was left, but for the rank chosen since. */
export function useTabs(run: string, pages: readonly RunPage[], current?: RunPage) {
  const { params } = useRoute();
  const left = useRef(new Map<string, Record<string, string>>()).current;
  const lastOpen = useRef(new Map<string, RunPage>()).current;
  if (current) {
    left.set(current.id, Object.fromEntries(params));
    lastOpen.set(current.question, current);
  }
  const capture = current?.perCapture ? params.get("capture") : null;
  const target = (page: RunPage) => {
    const view = left.get(page.id);
    const isElsewhere = page.perCapture && capture && view?.capture !== capture;
    return pageHref(run, page.id, isElsewhere ? { capture } : view);
  };
  const answering = (question?: string) => pages.filter((page) => page.question === question);
  const siblings = answering(current?.question);

  const tabs = (
    <nav class="tabs" aria-label={t.pages}>
      {Object.entries(QUESTIONS).map(([id, { label, question }]) => {
        const own = answering(id);
        const page = own.find((one) => one === lastOpen.get(id)) ?? own[0];
        const marked = own.length > 1 ? "true" : "page";
        return (
          page && (
            <a
              key={id}
              href={target(page)}
              title={question}
              aria-current={page === current ? marked : undefined}
            >
              {own.length > 1 ? label : page.tab.label}
            </a>
          )
        );
      })}
    </nav>
  );
  const subtabs = current && siblings.length > 1 && (
    <nav class="subtabs" aria-label={QUESTIONS[current.question].question}>
      <span class="muted">{QUESTIONS[current.question].question}</span>
      {siblings.map((page) => (
        <a key={page.id} href={target(page)} aria-current={page === current ? "page" : undefined}>
          {page.tab.label}
        </a>
      ))}
    </nav>
  );
  return { tabs, subtabs };
}
