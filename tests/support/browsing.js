// Reads of a ready run, for loads and benchmarks: what the viewer's pages ask for, and every route
// of the API. A request is a path below /api/v1 with its query.

const ALL = "limit=10000";
const SCREEN_PIXELS = 1652;
const TRACKS_ON_SCREEN = 40;
const WORDS = ["matmul", "aten::", "hcom", "add", "launch", "nothing like this"];

/** What a client has to know of a run to browse it. */
export async function surveyRun(server, id) {
  const url = `/runs/${id}`;
  const tracks = new Map((await server.list(`${url}/tracks`)).map((item) => [item.capture, item]));
  const captures = (await server.list(`${url}/captures`)).map((capture) => ({
    ...capture,
    url: `${url}/captures/${capture.id}`,
    tracks: tracks.get(capture.id).processes.flatMap((process) => process.tracks),
  }));
  const collectives = await server.get(`${url}/cluster/collectives`, {
    sort: "-wait_ns",
    limit: 9,
  });
  const artifacts = await server.list(`${url}/artifacts`);
  return { id, url, captures, artifacts, collectives: collectives.items };
}

/** A part of the capture anywhere in it, from all of it down to a millionth. */
function pickWindow(capture, random) {
  const first = BigInt(capture.first_ns);
  const span = Number(BigInt(capture.last_ns) - first);
  const length = Math.ceil(span / 10 ** (6 * random.fraction()));
  const start = first + BigInt(random.between(0, span - length));
  return `start_ns=${start}&end_ns=${start + BigInt(length)}`;
}

function pickTile(run, capture, random) {
  const first = random.between(0, Math.max(0, capture.tracks.length - TRACKS_ON_SCREEN));
  const tracks = capture.tracks.slice(first, first + TRACKS_ON_SCREEN);
  const keys = tracks.map(({ id }) => `${capture.id}:${id}`);
  const view = `${pickWindow(capture, random)}&width=${SCREEN_PIXELS}`;
  return `${run.url}/timeline?format=1&capture=${capture.id}&${view}&tracks=${keys}`;
}

function minimapOf(run) {
  const ids = run.captures.slice(0, 8).map(({ id }) => id);
  return `${run.url}/timeline?format=1&capture=${ids}&width=600&activity=${ids}`;
}

const below = ({ url }, ...paths) => paths.map((path) => `${url}/${path}`);

/** Each takes a surveyed run, one of its captures and a seededRandom(), and gives the requests. */
export const PAGES = {
  runs: () => ["/session", "/runs?sort=-created_ns&limit=20"],
  overview: (run, capture) => [
    run.url,
    ...below(run, `captures?${ALL}`, `artifacts?${ALL}`, "findings?lang=en", "health"),
    ...below(capture, `step-times?${ALL}`),
    ...below(run, `step-times?${ALL}`, "step-times?limit=10"),
  ],
  timeline: (run, capture, random) => [
    `${run.url}/tracks?${ALL}`,
    minimapOf(run),
    `${capture.url}/step-times?${ALL}`,
    ...Array.from({ length: 8 }, () => pickTile(run, capture, random)),
    `${capture.url}/links?${pickWindow(capture, random)}&limit=1500`,
    `${capture.url}/slices/${random.between(0, capture.slices - 1)}`,
    `${run.url}/slices?q=${encodeURIComponent(random.pick(WORDS))}&limit=1`,
  ],
  selection: (_, capture, random) =>
    below(capture, `selection?${pickWindow(capture, random)}&${ALL}`),
  cluster: (run) =>
    below(
      run,
      "cluster/blame?limit=3",
      "cluster/ranks?sort=-blamed_wait_ns&limit=16",
      `cluster/ranks?${ALL}`,
      `cluster/groups?${ALL}`,
      `cluster/clocks?${ALL}`,
    ),
  collectives: (run, _, random) =>
    below(
      run,
      "cluster/collectives?sort=-wait_ns&limit=12",
      ...random
        .shuffle(run.collectives)
        .slice(0, 1)
        .map(({ id }) => `cluster/collectives/${id}`),
      "cluster/links?transport=HCCS&sort=relative_speed&limit=1",
      `cluster/links?transport=HCCS&src=${[...Array(16).keys()]}&${ALL}`,
    ),
  communication: (_, capture) =>
    below(
      capture,
      "communication?limit=1",
      "communication?sort=-elapse_ns&limit=20",
      "communication/sizes?sort=-transit_ns&limit=2000",
    ),
  idle: (_, capture) =>
    below(
      capture,
      `idle?${ALL}`,
      "idle/culprits?sort=-total_ns&limit=10",
      "idle/gaps?sort=-duration_ns&limit=10",
    ),
  operators: (_, capture) => below(capture, "operators?by=type&sort=-total_ns&limit=20"),
  kernels: (_, capture) =>
    below(
      capture,
      "kernels?summary=true",
      "kernels/entries?sort=-slack_us&limit=6",
      "kernels/entries?sort=-total_us&limit=15",
    ),
  memory: (_, capture) =>
    below(
      capture,
      `memory?${ALL}`,
      "memory/live?sort=-size_bytes&limit=10",
      "memory/steps?sort=step&limit=10",
      "memory/modules?sort=-peak_reserved_bytes&limit=10",
      "memory/curves?width=1600",
    ),
};

/**
 * One request for each GET route that the server describes, so that a new route joins every load.
 * Those of an artifact are made for each, and many are refused: an artifact has only its kind's.
 */
export function everyRead(server, run, random) {
  const capture = random.pick(run.captures);
  const known = { run: run.id, baseline: run.id, capture: capture.id };
  const fill = (template, artifact) =>
    template.replace(
      /\{(\w+)\}/g,
      (_, name) => ({ ...known, artifact })[name] ?? random.between(0, 2),
    );
  const queries = {
    "/compare": `?baseline=${run.id}&run=${run.id}`,
    "/compare/differences": `?baseline=${run.id}&run=${run.id}`,
    "/runs/{run}/captures/{capture}/selection": `?${pickWindow(capture, random)}`,
    "/runs/{run}/captures/{capture}/selection/flame": `?${pickWindow(capture, random)}`,
    "/runs/{run}/captures/{capture}/timeline": "?width=300",
    "/runs/{run}/timeline": "?width=300",
  };
  return Object.entries(server.contract.document.paths)
    .filter(([, methods]) => methods.get)
    .flatMap(([template]) =>
      template.includes("{artifact}")
        ? run.artifacts.map(({ id }) => fill(template, id))
        : fill(template) + (queries[template] ?? ""),
    );
}

/** Gives the status and reads the reply without parsing it, so that the server sets the pace. */
export async function statusOf(server, request) {
  const reply = await fetch(`${server.url}api/v1${request}`);
  await reply.arrayBuffer();
  return reply.status;
}
