// What stands in for content: nothing to show and why, a failure, a wait.
import type { ComponentChildren } from "preact";
import type { Fetched } from "../kit/fetch";
import { defineText } from "../kit/i18n";
import { Icon, type IconName } from "./Icon";
import { words } from "./words";

const t = defineText(
  { loading: "Loading…", failed: "This could not be loaded" },
  { loading: "正在加载…", failed: "加载失败" },
);

interface EmptyProps {
  title: string;
  icon?: IconName;
  children?: ComponentChildren;
}

export function Empty({ title, icon = "info", children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => void }) {
  return (
    <Empty icon="alert" title={t.failed}>
      <p role="alert">{error.message}</p>
      <button type="button" class="button" onClick={retry}>
        {words.retry}
      </button>
    </Empty>
  );
}

export function Loading() {
  return (
    <div class="empty loading" role="status">
      {t.loading}
    </div>
  );
}

interface LoadedProps<T> {
  from: Fetched<T>;
  children: (data: T) => ComponentChildren;
}

export function Loaded<T>({ from, children }: LoadedProps<T>) {
  if (from.error) return <Failure error={from.error} retry={from.reload} />;
  return from.data === undefined ? <Loading /> : children(from.data);
}
