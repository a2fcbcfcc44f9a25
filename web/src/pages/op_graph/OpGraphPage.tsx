// The pages of PyPTO's dumps.
import type { ArtifactProps } from "../../kit/types";
import { Graph } from "./Graph";
import { Pass } from "./Pass";
import { Run } from "./Run";
import "./op_graph.css";

export default function OpGraphPage(props: ArtifactProps) {
  const { kind } = props.artifact;
  if (kind === "op_graph") return <Graph {...props} />;
  return kind === "pass_diff" ? <Pass {...props} /> : <Run {...props} />;
}
