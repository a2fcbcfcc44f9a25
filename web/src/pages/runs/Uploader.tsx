// Where files come in, and their progress.
import { useEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../components/Icon";
import { words } from "../../components/words";
import { formatBytes } from "../../kit/format";
import { useStore } from "../../kit/store";
import { isDragging } from "./drop";
import { pickedFiles } from "./files";
import { t } from "./text";
import { removeUpload, startUpload, type UploadJob, uploads } from "./uploads";

function PickButton({ icon, label }: { icon: IconName; label: string }) {
  const input = useRef<HTMLInputElement>(null);
  const isFolder = icon === "folder";
  useEffect(() => {
    if (input.current) input.current.webkitdirectory = isFolder;
  }, []);
  return (
    <>
      <button
        type="button"
        class={isFolder ? "button primary" : "button"}
        onClick={() => input.current?.click()}
      >
        <Icon name={icon} />
        {label}
      </button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          startUpload(pickedFiles(currentTarget.files));
          currentTarget.value = "";
        }}
      />
    </>
  );
}

function Progress({ job }: { job: UploadJob }) {
  const { name, error, files, sentBytes, totalBytes } = job;
  const retry = () => {
    removeUpload(job);
    startUpload(files);
  };
  return (
    <li>
      <Icon name={error ? "alert" : "upload"} />
      <strong>{name}</strong>
      {error ? (
        <span class="danger spacer" role="alert">
          {error.message}
        </span>
      ) : (
        <>
          <progress aria-label={name} value={sentBytes} max={totalBytes || 1} />
          <span class="muted">
            {t.sent(formatBytes(sentBytes), formatBytes(totalBytes), files.length)}
          </span>
        </>
      )}
      {error && files.length > 0 && (
        <button type="button" class="button" onClick={retry}>
          {words.retry}
        </button>
      )}
      <button type="button" class="button" onClick={() => removeUpload(job)}>
        {error ? t.dismiss : words.cancel}
      </button>
    </li>
  );
}

export function Uploader() {
  const isOver = useStore(isDragging);
  const jobs = useStore(uploads);
  return (
    <>
      <div class={isOver ? "drop-zone over" : "drop-zone"}>
        <Icon name="upload" />
        <div class="spacer">
          <h2>{isOver ? t.dropNow : t.drop}</h2>
          <p class="muted">{t.accepts}</p>
        </div>
        <PickButton icon="file" label={t.pickFiles} />
        <PickButton icon="folder" label={t.pickFolder} />
      </div>
      {jobs.length > 0 && (
        <ul class="card uploads" aria-label={t.uploads}>
          {jobs.map((job) => (
            <Progress key={job} job={job} />
          ))}
        </ul>
      )}
    </>
  );
}
