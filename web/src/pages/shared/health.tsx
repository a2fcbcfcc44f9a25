import { Empty } from "../../components/Status";

export function Missing({ analysis }: { run: string; analysis: string }) {
  return <Empty title={analysis} />;
}
