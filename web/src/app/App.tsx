// The root: it picks the view that the URL names.
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Empty } from "../components/Status";
import { words } from "../components/words";
import { language } from "../kit/i18n";
import { href, useRoute } from "../kit/router";
import { session } from "../kit/session";
import { useStore } from "../kit/store";
import { ChangesPage } from "../pages/access/ChangesPage";
import { SignInPage } from "../pages/access/SignInPage";
import { t as access } from "../pages/access/text";
import { TrendPage } from "../pages/compare/TrendPage";
import { t as compare } from "../pages/compare/text";
import { ReferencePage } from "../pages/reference/ReferencePage";
import { t as reference } from "../pages/reference/text";
import { RunsPage } from "../pages/runs/RunsPage";
import { Frame } from "./Frame";
import { RunView } from "./RunView";
import { t } from "./text";
import "./app.css";

const framed = (title: string, page: ComponentChildren) => <Frame title={title}>{page}</Frame>;

export function App() {
  const current = useStore(language);
  useEffect(() => {
    document.documentElement.lang = current === "zh" ? "zh-CN" : "en";
  }, [current]);

  const [section = "runs", run, page = "overview"] = useRoute().path;
  const caller = useStore(session);
  if (!caller) return null;
  if (section === "api") return framed(reference.title, <ReferencePage />);
  if (!caller.role) return framed(access.signIn, <SignInPage />);
  if (section === "changes") return framed(access.changes, <ChangesPage />);
  if (section === "trend") return framed(compare.trend, <TrendPage />);
  if (section !== "runs") {
    return (
      <Frame title={t.noPage}>
        <Empty title={t.noPage}>
          <a href={href([])}>{words.allRuns}</a>
        </Empty>
      </Frame>
    );
  }
  if (run) return <RunView key={run} id={run} pageId={page} />;
  return (
    <Frame title={words.runs}>
      <RunsPage />
    </Frame>
  );
}
