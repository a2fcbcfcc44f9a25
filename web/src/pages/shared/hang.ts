// The finding about a hung job, from which every page takes its word on who never arrived.
import type { Finding } from "#api";
import { runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { language } from "../../kit/i18n";
import type { List } from "../../kit/types";

export function useHang(run: string): Finding | undefined {
  const query = { code: "hung_job", lang: language.value };
  return useFetch<List<Finding>>(`${runPath(run)}/findings`, query).data?.items[0];
}
