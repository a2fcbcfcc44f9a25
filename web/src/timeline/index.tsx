// PLACEHOLDER
import type { PageProps } from "../kit/types";

export function TimelinePage({ run }: PageProps) {
  return <p>{run.name}</p>;
}
