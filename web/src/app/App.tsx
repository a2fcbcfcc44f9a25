// The root: it picks the view that the URL names.
import { useEffect } from "preact/hooks";
import { Empty } from "../components/Status";
import { language } from "../kit/i18n";
import { href, useRoute } from "../kit/router";
import { useStore } from "../kit/store";
import { RunsPage } from "../pages/runs/RunsPage";
import { Frame } from "./Frame";
import { RunView } from "./RunView";
import { t } from "./text";
import "./app.css";

export function App() {
  const current = useStore(language);
  useEffect(() => {
    document.documentElement.lang = current === "zh" ? "zh-CN" : "en";
  }, [current]);

  const [section = "runs", run, page = "overview"] = useRoute().path;
  if (section !== "runs") {
    return (
      <Frame title={t.noPage}>
        <Empty title={t.noPage}>
          <a href={href([])}>{t.toRuns}</a>
        </Empty>
      </Frame>
    );
  }
  if (run) return <RunView key={run} id={run} pageId={page} />;
  return (
    <Frame title={t.runs}>
      <RunsPage />
    </Frame>
  );
}
