// The API, as the server's own OpenAPI document describes it. The document is in English.

import { useMemo } from "preact/hooks";
import { Download, Search } from "../../components/Controls";
import { Fold } from "../../components/Fold";
import { Badge, Card, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { useFetch } from "../../kit/fetch";
import { language, wordsFor } from "../../kit/i18n";
import { setParams, useRoute } from "../../kit/router";
import {
  flatten,
  keysOf,
  type Message,
  type OpenApi,
  type Operation,
  operationsOf,
  resolve,
  type Schema,
  typeOf,
} from "./openapi";
import { t } from "./text";
import "./reference.css";

/** Of Markdown, the document uses only code spans. */
function Prose({ text = "" }: { text?: string | undefined }) {
  return <>{text.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</>;
}

interface KeyProps {
  api: OpenApi;
  name: string;
  schema: Schema;
  isRequired?: boolean | undefined;
}

function Key({ api, name, schema, isRequired }: KeyProps) {
  const flat = flatten(api, schema);
  const line = (
    <span class="api-key">
      <code>{name}</code>
      <code class="muted">
        {typeOf(api, schema)}
        {"default" in flat && ` = ${JSON.stringify(flat.default)}`}
      </code>
      {isRequired && <Badge tone="warning">{t.required}</Badge>}
      <span>
        <Prose text={flat.description} />
      </span>
    </span>
  );
  return Object.keys(keysOf(api, schema)).length === 0 ? (
    line
  ) : (
    <Fold summary={line} isOpen={name === "items"}>
      {() => <Keys api={api} schema={schema} />}
    </Fold>
  );
}

function Keys({ api, schema }: { api: OpenApi; schema: Schema }) {
  return (
    <div class="api-keys">
      {Object.entries(keysOf(api, schema)).map(([name, inner]) => (
        <Key key={name} api={api} name={name} schema={inner} />
      ))}
    </div>
  );
}

function Body({ api, title, message }: { api: OpenApi; title: string; message: Message }) {
  const { description, content = {} } = resolve(api, message);
  const schema = Object.values(content).find((form) => form.schema)?.schema;
  return (
    <>
      <h3>
        {title} <code class="muted">{Object.keys(content).join(", ")}</code>
      </h3>
      {description && (
        <p>
          <Prose text={description} />
        </p>
      )}
      {schema && <Keys api={api} schema={schema} />}
    </>
  );
}

function Details({ api, operation }: { api: OpenApi; operation: Operation }) {
  const { description, parameters, requestBody, responses } = operation;
  return (
    <div class="api-details">
      {description && (
        <p>
          <Prose text={description} />
        </p>
      )}
      {parameters.length > 0 && (
        <>
          <h3>{t.parameters}</h3>
          <div class="api-keys">
            {parameters.map(({ name, schema, required, description: text }) => (
              <Key
                key={name}
                api={api}
                name={name}
                schema={text ? { ...schema, description: text } : (schema ?? {})}
                isRequired={required}
              />
            ))}
          </div>
        </>
      )}
      {requestBody && <Body api={api} title={t.body} message={requestBody} />}
      {Object.entries(responses).map(([status, message]) => (
        <Body
          key={status}
          api={api}
          title={status === "default" ? t.otherStatus : t.status(status)}
          message={message}
        />
      ))}
    </div>
  );
}

function Route({ api, operation }: { api: OpenApi; operation: Operation }) {
  const { method, path, summary, role } = operation;
  const id = `${method} ${path}`;
  // Opening one route changes the URL, which must not draw all the open ones again.
  const details = useMemo(
    () => <Details api={api} operation={operation} />,
    [api, id, language.value],
  );
  return (
    <Fold
      isOpen={useRoute().params.get("route") === id}
      onToggle={(isOpen) => setParams({ route: isOpen ? id : null }, { replace: true })}
      summary={
        <span class="api-route">
          <strong class={method === "GET" ? "good" : method === "DELETE" ? "danger" : "accent"}>
            {method}
          </strong>
          <code>{path}</code>
          <span class="muted spacer">
            <Prose text={summary} />
          </span>
          <Badge>{wordsFor(t.roles, role)}</Badge>
        </span>
      }
    >
      {() => details}
    </Fold>
  );
}

function Routes({ api, search }: { api: OpenApi; search: string }) {
  const found = operationsOf(api).filter(({ method, path, summary }) =>
    `${method} ${path} ${summary}`.toLowerCase().includes(search.toLowerCase()),
  );
  const tagOf = (operation: Operation) => operation.tags?.[0] ?? "";
  return (
    <>
      {!search && (
        <Card title={t.conventions}>
          <div class="card-body api-conventions">
            {api.info.description.split("\n\n").map((paragraph) => (
              <p key={paragraph}>
                <Prose text={paragraph} />
              </p>
            ))}
          </div>
        </Card>
      )}
      {found.length === 0 && <Empty title={t.noMatch} />}
      {[...new Set(found.map(tagOf))].sort().map((tag) => (
        <Card key={tag} title={tag}>
          <div class="api-routes">
            {found
              .filter((operation) => tagOf(operation) === tag)
              .map((operation) => (
                <Route key={operation.method + operation.path} api={api} operation={operation} />
              ))}
          </div>
        </Card>
      ))}
    </>
  );
}

export function ReferencePage() {
  const search = useRoute().params.get("q") ?? "";
  const fetched = useFetch<OpenApi>("/openapi.json");
  const controls = (
    <>
      <Search
        label={t.search}
        value={search}
        onChange={(q) => setParams({ q: q || null }, { replace: true })}
      />
      <Download path="/openapi.yaml">openapi.yaml</Download>
    </>
  );
  return (
    <Page title={t.title} lead={t.lead} controls={controls}>
      <Loaded from={fetched}>{(api) => <Routes api={api} search={search} />}</Loaded>
    </Page>
  );
}
