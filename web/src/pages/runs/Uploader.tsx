// Where files come in, and their progress.
import { useEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../components/Icon";
import { words } from "../../components/words";
import { formatBytes } from "../../kit/format";
import { useStore } from "../../kit/store";
import type { Run } from "../../kit/types";
import { isDragging } from "./drop";
import { pickedFiles } from "./files";
import { t } from "./text";
import { cancelUpload, startUpload, type UploadJob, uploads } from "./uploads";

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
  const { name, error, files, sentBytes, totalBytes, waits } = job;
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
          {waits > 0 && <span role="status">{t.waiting}</span>}
        </>
      )}
      {error && files.length > 0 && (
        <button type="button" class="button" onClick={() => startUpload(files)}>
          {words.retry}
        </button>
      )}
      <button type="button" class="button" onClick={() => cancelUpload(job)}>
        {error && !job.run ? t.dismiss : words.cancel}
      </button>
    </li>
  );
}

export function Uploader({ receiving }: { receiving: readonly Run[] }) {
  const isOver = useStore(isDragging);
  const jobs = useStore(uploads);
  const isFromElsewhere = ({ id }: Run) => !jobs.some((job) => job.run === id);
  return (
    <>
      <div class={isOver ? "drop-zone over" : "drop-zone"}>
        <Icon name="upload" />
        <div class="spacer">
          <h2>{isOver ? t.dropNow : t.drop}</h2>
          <p class="muted">{t.accepts}</p>
          {receiving.some(isFromElsewhere) && <p>{t.resumeHow}</p>}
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
