// Files can be dropped anywhere, on any page. Left alone, the browser would leave to show them.
import { openDialogs } from "../../components/Dialog";
import { href, navigate } from "../../kit/router";
import { can } from "../../kit/session";
import { Store } from "../../kit/store";
import { droppedFiles } from "./files";
import { startUpload } from "./uploads";

export const isDragging = new Store(false);

function onFiles(
  type: "dragover" | "dragleave" | "drop",
  handle: (event: DragEvent) => void,
): void {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (can("editor")) handle(event);
  });
}

export function acceptDrops(): void {
  onFiles("dragover", () => isDragging.set(true));
  // It also comes when the pointer passes from one element to another.
  onFiles("dragleave", ({ relatedTarget }) => isDragging.set(relatedTarget !== null));
  onFiles("drop", ({ dataTransfer }) => {
    isDragging.set(false);
    if (!dataTransfer) return;
    startUpload(droppedFiles(dataTransfer));
    if (openDialogs.value === 0) navigate(href([]));
  });
}
