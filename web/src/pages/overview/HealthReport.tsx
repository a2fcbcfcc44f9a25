import type { PageProps } from "../../kit/types";
import { Warnings } from "../shared/Warnings";

export function HealthReport({ run }: PageProps) {
  return <Warnings warnings={run.warnings} />;
}
