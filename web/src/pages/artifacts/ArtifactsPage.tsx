// The dumps and operator profiles of a run: their list, and the frame around each one's own page.

import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Icon } from "../../components/Icon";
import { Badge, Page } from "../../components/Layout";
import { Picker } from "../../components/Picker";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { artifactPath, runPath } from "../../kit/api";
import { describeFailure } from "../../kit/failures";
import { useLoad } from "../../kit/fetch";
import { defineText } from "../../kit/i18n";
import { artifactHref, pageHref, timelineHref } from "../../kit/links";
import { navigate, useRoute } from "../../kit/router";
import type { Artifact, ArtifactProps, PageProps } from "../../kit/types";
import { Warnings } from "../shared/Warnings";
import { KINDS, kindName } from "./kinds";

const t = defineText(
  {
    title: "Artifacts",
    lead: "What the compiler, the runtime and msprof op left: graphs, kernel objects, operator profiles, snapshots, flight records.",
    one: "Artifact",
    all: "All artifacts",
    allKinds: "All kinds",
    path: "Path",
    kind: "Kind",
    summary: "Summary",
    read: "Read",
    unreadable: "Unreadable",
    noPage: "The viewer has no page for this kind",
  },
  {
    title: "产物",
    lead: "编译器、运行时和 msprof op 留下的图、Kernel 目标文件、算子性能数据、内存快照和通信记录。",
    one: "产物",
    all: "全部产物",
    allKinds: "全部类型",
    path: "路径",
    kind: "类型",
    summary: "摘要",
    read: "已读取",
    unreadable: "无法读取",
    noPage: "查看器没有此类型的页面",
  },
);

function Content(props: ArtifactProps) {
  const { kind, error } = props.artifact;
  const load = KINDS[kind]?.load;
  const page = useLoad(error || !load ? null : kind, async () => load?.());
  if (error) {
    return (
      <Empty icon="alert" title={t.unreadable}>
        <p role="alert">{describeFailure(error)}</p>
      </Empty>
    );
  }
  if (!load) return <Empty title={t.noPage} />;
  return <Loaded from={page}>{(module) => module && <module.default {...props} />}</Loaded>;
}

export function ArtifactTable({ run, artifacts }: PageProps) {
  const column = columnsOf<Artifact>();
  const kinds = [...new Set(artifacts.map(({ kind }) => kind))];
  return (
    <DataTable<Artifact>
      id="artifacts"
      title={t.all}
      path={`${runPath(run.id)}/artifacts`}
      filters={[
        { key: "kind", all: t.allKinds, choices: kinds.map((kind) => [kind, kindName(kind)]) },
      ]}
      columns={[
        column.path("path", [t.path]),
        column.text("kind", [t.kind], kindName),
        {
          ...column.name("summary", [t.summary]),
          cell: ({ error, summary }) => (error ? describeFailure(error) : summary),
        },
        {
          key: "error",
          term: words.state,
          unsorted: true,
          cell: ({ error }) => (
            <Badge tone={error ? "danger" : "good"}>{error ? t.unreadable : t.read}</Badge>
          ),
          exact: ({ error }) => (error ? describeFailure(error) : undefined),
        },
      ]}
      link={({ id }) => artifactHref(run.id, id)}
      empty={null}
    />
  );
}

export function ArtifactsPage(props: PageProps) {
  const { run, artifacts } = props;
  const wanted = useRoute().params.get("artifact");
  const artifact =
    artifacts.length === 1 ? artifacts[0] : artifacts.find(({ id }) => id === wanted);
  if (!artifact) {
    return (
      <Page title={t.title} lead={t.lead}>
        <ArtifactTable {...props} />
      </Page>
    );
  }

  const chooser = artifacts.length > 1 && (
    <>
      <Picker
        wide
        label={t.one}
        value={artifact.id}
        choices={artifacts.map(({ id, path, kind }) => [id, path || kindName(kind)])}
        onChange={(id) => navigate(artifactHref(run.id, id))}
      />
      <a class="button" href={pageHref(run.id, "artifacts")}>
        <Icon name="folder" />
        {t.all}
      </a>
    </>
  );
  const controls = (
    <>
      {artifact.has_timeline && (
        <a class="button" href={timelineHref(run.id, { artifact: artifact.id })}>
          <Icon name="timeline" />
          {words.openTimeline}
        </a>
      )}
      {chooser}
    </>
  );
  return (
    <Page title={kindName(artifact.kind)} lead={artifact.path} controls={controls}>
      <Warnings warnings={artifact.warnings} />
      <Content
        key={artifact.id}
        {...props}
        artifact={artifact}
        path={artifactPath(run.id, artifact.id)}
      />
    </Page>
  );
}
