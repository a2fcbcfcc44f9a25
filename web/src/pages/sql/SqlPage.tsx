// The SQL console. The query that was run is in the URL, so Back goes through earlier ones.

import { useEffect, useRef, useState } from "preact/hooks";
import type { SqlTable } from "#api";
import { Select } from "../../components/Controls";
import { Icon } from "../../components/Icon";
import { Card, Page } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { apiUrl, request, runPath, send } from "../../kit/api";
import { saveFile } from "../../kit/download";
import { useDraft } from "../../kit/drafts";
import { useFetchAll, useLoad } from "../../kit/fetch";
import { formatCount } from "../../kit/format";
import { useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { setScope } from "../shared/Scope";
import { EXAMPLES } from "./examples";
import { linkOf, Result, type Rows } from "./Result";
import { t } from "./text";
import "./sql.css";

/** A link cannot POST, so the file passes through the page. */
async function downloadCsv(path: string, sql: string): Promise<void> {
  const response = await request(apiUrl(path, { format: "csv" }), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ sql }),
  });
  saveFile("query.csv", await response.blob());
}

function Tables({ insert }: { insert: (text: string) => void }) {
  const tables = useFetchAll<SqlTable>("/sql/tables");
  return (
    <Card title={t.tables}>
      <p class="card-body muted">{t.tablesNote}</p>
      <Loaded from={tables}>
        {(all) =>
          all.map(({ name, description, columns }) => (
            <details key={name} class="sql-table">
              <summary>{name}</summary>
              <p class="muted">{description}</p>
              {columns.map((column) => (
                <button key={column} type="button" class="badge" onClick={() => insert(column)}>
                  {column}
                </button>
              ))}
            </details>
          ))
        }
      </Loaded>
    </Card>
  );
}

export function SqlPage({ run, captures }: PageProps) {
  const path = `${runPath(run.id)}/sql`;
  const sql = useRoute().params.get("sql");
  const editor = useRef<HTMLTextAreaElement>(null);
  const typed = useDraft(`sql ${run.id}`);
  const ran = sql ?? EXAMPLES.totals;
  // It shows over the query that it was typed over, so Back finds it after an example was chosen.
  const edit = typed.edits.sql;
  const draft = edit && (sql === null || edit.from === sql) ? edit.to : ran;
  const setDraft = (to: string) => typed.set("sql", { from: ran, to });
  const [attempt, setAttempt] = useState(0);
  const [downloadError, setDownloadError] = useState<Error>();
  const result = useLoad(sql && `${attempt} ${sql}`, (signal) =>
    send<Rows>("POST", path, { sql }, signal),
  );
  const link = result.data && linkOf(run.id, captures, ran, result.data.columns);
  useEffect(() => setDownloadError(undefined), [sql]);

  const submit = (text: string) => {
    if (text === edit?.to || text === sql) typed.discard();
    if (text === sql) setAttempt(attempt + 1);
    else setScope({ sql: text });
  };
  const insert = (text: string) => {
    const area = editor.current;
    if (!area) return;
    area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
    area.focus();
    setDraft(area.value);
  };
  const controls = (
    <>
      <Select
        label={t.examples}
        value=""
        choices={[["", t.examples], ...Object.entries(t.exampleNames)]}
        onChange={(name) => submit(EXAMPLES[name as keyof typeof EXAMPLES])}
      />
      <button
        type="button"
        class="button primary"
        disabled={!draft.trim()}
        onClick={() => submit(draft)}
      >
        {result.loading ? t.running : t.run}
        <small>Ctrl+Enter</small>
      </button>
    </>
  );
  const error = result.error ?? downloadError;
  const rows = result.error ? undefined : result.data;
  // Also after an error: CSV has no limit on rows.
  const csv = sql && (
    <button
      type="button"
      class="button quiet"
      onClick={() => downloadCsv(path, sql).catch(setDownloadError)}
    >
      <Icon name="download" />
      CSV
    </button>
  );

  return (
    <Page title={t.title} lead={t.lead}>
      <div class="sql">
        <div class="rows">
          <Card title={t.query} controls={controls}>
            <textarea
              ref={editor}
              aria-label={t.query}
              spellcheck={false}
              rows={Math.max(6, draft.split("\n").length + 1)}
              value={draft}
              onInput={(event) => setDraft(event.currentTarget.value)}
              onKeyDown={(event) => {
                if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
                  submit(event.currentTarget.value);
              }}
            />
          </Card>
          {(rows || error) && (
            <Card
              title={t.result}
              note={
                rows &&
                `${t.rows(formatCount(rows.rows.length))}${link ? ` · ${link === "unplaced" ? t.needsCapture : t.leads}` : ""}`
              }
              controls={csv}
            >
              {error && (
                <p class="card-body danger" role="alert">
                  {error.message}
                </p>
              )}
              {rows && (
                <Result
                  link={link === "unplaced" ? undefined : link}
                  {...rows}
                  busy={result.loading}
                />
              )}
            </Card>
          )}
        </div>
        <Tables insert={insert} />
      </div>
    </Page>
  );
}
