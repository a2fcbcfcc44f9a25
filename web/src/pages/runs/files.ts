// The files that a person dropped or picked, with their paths inside the upload.

export interface Picked {
  path: string;
  file: File;
}

export function pickedFiles(files: FileList | null): Picked[] {
  return [...(files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

async function walk(entry: FileSystemEntry, found: Picked[]): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    found.push({ path: entry.fullPath.slice(1), file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A folder is read in batches, and an empty batch is its end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return;
    await Promise.all(batch.map((child) => walk(child, found)));
  }
}

/** Call it during the drop event: the browser withdraws the items afterwards. */
export async function droppedFiles(transfer: DataTransfer): Promise<Picked[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return pickedFiles(transfer.files);
  const found: Picked[] = [];
  await Promise.all(entries.map((entry) => walk(entry, found)));
  return found;
}

/** The folder or file that holds everything, else the first of several and how many follow. */
export function runNameOf(paths: readonly string[]): string {
  const [first = "", ...others] = [...new Set(paths.map((path) => path.split("/")[0]))].sort();
  const name = first.replace(/(\.(tar|tgz|zip|json|db))?(\.(gz|zst|xz))?$/i, "") || first;
  return others.length > 0 ? `${name} +${others.length}` : name;
}

/** Of a file that comes alone. The server knows an archive by its content, whatever its name. */
export function mayBeArchive(path: string): boolean {
  return !/\/|\.(json(\.gz)?|db)$/i.test(path);
}

/** FNV-1a of the paths, sizes and times. Browsers keep their own hashes from pages on plain HTTP. */
export function fingerprintOf(files: readonly Picked[]): string {
  const lines = files.map(({ path, file }) => `${path}\0${file.size}\0${file.lastModified}`);
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(lines.sort().join("\0"))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16);
}
