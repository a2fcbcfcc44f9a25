// PLACEHOLDER
import type { ArtifactProps } from "../../kit/types";

export default function TaskGraphPage({ artifact }: ArtifactProps) {
  return <p>{artifact.path}</p>;
}
