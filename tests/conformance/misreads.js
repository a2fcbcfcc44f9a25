// What the tests of the misread inputs share.
import { referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

export const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
export const inMs = (ns, digits) => Number((ns / 1e6).toFixed(digits));

/** A server for the describe() that calls this, and ways to ask it about one case. */
export function useCases() {
  const server = useServer();
  const upload = (name, folder = "input") => server.upload(referencePath("misreads", name, folder));
  async function open(name, folder) {
    const run = await upload(name, folder);
    const { items: findings, verdict } = await server.get(`${run.url}/findings`);
    const health = await server.get(`${run.url}/health`);
    return {
      run,
      verdict,
      findings,
      health,
      codes: findings.map(({ code }) => code),
      warnings: health.issues.map(({ code }) => code),
      finding: (code) => findings.find((finding) => finding.code === code),
      rows: async (sql) =>
        (await server.expect(200, "POST", `${run.url}/sql`, { json: { sql } })).rows,
    };
  }
  return { server, upload, open };
}
