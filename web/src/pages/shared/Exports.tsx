// Results in the shapes that scripts written for the vendor's tools read.
import { Download } from "../../components/Controls";
import { words } from "../../components/words";

export function Exports({ path, files }: { path: string; files: readonly string[] }) {
  return (
    <p class="exports">
      <span class="muted">{words.vendorFiles}</span>
      {files.map((file) => (
        <Download key={file} path={`${path}/export/${file}`} name={file}>
          {file}
        </Download>
      ))}
    </p>
  );
}
