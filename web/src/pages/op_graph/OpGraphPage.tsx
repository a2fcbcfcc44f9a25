// PLACEHOLDER
import type { ArtifactProps } from "../../kit/types";

export default function OpGraphPage({ artifact }: ArtifactProps) {
  return <p>{artifact.path}</p>;
}
