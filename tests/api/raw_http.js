// Requests that fetch() will not make: any Host, any path, and a body that stops halfway.
import { request } from "node:http";

/** Gives the open request, and `reply`: {status, headers, text}, or null if the connection broke. */
export function openRequest(server, method, path, headers = {}) {
  const { hostname, port } = new URL(server.origin);
  const sending = request({ hostname, port, method, path, headers, agent: false });
  const reply = new Promise((done) => {
    sending.on("error", () => done(null));
    sending.on("response", async (response) => {
      const pieces = await response.toArray().catch(() => null);
      const text = pieces && Buffer.concat(pieces).toString();
      done(pieces && { status: response.statusCode, headers: response.headers, text });
    });
  });
  sending.flushHeaders();
  return { sending, reply };
}

export function rawRequest(server, method, path, headers, body) {
  const { sending, reply } = openRequest(server, method, path, headers);
  sending.end(body);
  return reply;
}

/** "413 too_large" */
export const outcome = ({ status, text }) => `${status} ${JSON.parse(text).code}`;
