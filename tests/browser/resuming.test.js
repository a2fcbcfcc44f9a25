// A folder's upload, when the server or the window goes away in the middle of it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { beforeEach, describe, test } from "node:test";
import { dropFiles, useBrowser } from "../support/browser.js";
import { tempFolder } from "../support/program.js";
import { eventually, useServer } from "../support/server.js";

const PIECE_BYTES = 8 << 20;
const TRACE = JSON.stringify([{ ph: "X", name: "work", pid: 1, tid: 1, ts: 10, dur: 5 }]);
const FILES = {
  "job/a.json": TRACE,
  "job/b.json": `${TRACE.slice(0, -1).padEnd(PIECE_BYTES + 999)}]`,
};
const expected = /ERR_|status of 404/;
const isLastPiece = (url) => url.searchParams.get("offset") === `${PIECE_BYTES}`;

describe("an interrupted upload", () => {
  const open = useBrowser();
  const server = useServer();
  beforeEach(async () => {
    for (const { id } of await server.list("/runs")) {
      await server.expect(204, "DELETE", `/runs/${id}`);
    }
  });

  /** All but the last piece of the large file has arrived. `pieces` lists those that follow. */
  async function startUpload(t) {
    const folder = join(tempFolder(FILES), "job");
    const page = await open(t, server.url, { expected });
    page.on("dialog", (dialog) => dialog.accept());
    await page.getByText("No runs yet").waitFor();
    const held = new Promise((resolve) => page.route(isLastPiece, resolve, { times: 1 }));
    await dropFiles(page, folder);
    const size = PIECE_BYTES + TRACE.length;
    const run = await eventually(async () => {
      const [first] = await server.list("/runs");
      return first && (await server.get(`/uploads/${first.id}`)).size_bytes === size && first;
    });
    const last = await held;
    const pieces = [];
    page.on("response", (response) => {
      const { searchParams: query } = new URL(response.url());
      if (query.has("offset")) pieces.push(`${query.get("path")} ${query.get("offset")}`);
    });
    return { page, folder, run, last, pieces };
  }

  async function assertResumed({ page, run, pieces }) {
    await page.waitForURL(/overview/);
    assert.equal((await server.settled(run.id)).capture_count, 2);
    assert.deepEqual(pieces, [`job/b.json ${PIECE_BYTES}`]);
    assert.deepEqual(
      (await server.list("/runs")).map(({ id }) => id),
      [run.id],
    );
  }

  test("goes on by itself after an outage of minutes", async (t) => {
    const upload = await startUpload(t);
    const { page, last } = upload;
    await page.clock.install();
    let refusals = 0;
    const refuse = (route) => route.abort("connectionrefused").then(() => refusals++);
    await page.route(/\/uploads\//, refuse);
    await refuse(last);
    await eventually(() => page.clock.fastForward(20_000).then(() => refusals > 12));
    await page.getByText("Waiting for the server").waitFor();
    await page.unroute(/\/uploads\//);
    await page.clock.fastForward(20_000);
    await assertResumed(upload);
  });

  test("goes on after a reload, and once it is whole the same folder is a new run", async (t) => {
    const upload = await startUpload(t);
    const { page, folder } = upload;
    await page.reload();
    await page.getByText("choose the same files again").waitFor();
    await dropFiles(page, folder);
    await assertResumed(upload);
    await dropFiles(page, folder);
    await eventually(async () => (await server.list("/runs")).length === 2);
  });

  test("can be cancelled from its page after a reload", async (t) => {
    const { page } = await startUpload(t);
    await page.reload();
    await page.getByRole("link", { name: "job" }).click();
    await page.getByText("so far").waitFor();
    await page.getByRole("button", { name: "Cancel the upload" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await page.getByText("There is no such run").waitFor();
    assert.deepEqual(await server.list("/runs"), []);
  });
});
