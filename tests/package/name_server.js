// A DNS server on loopback, for a test's own network namespace: every name is 127.0.0.1.
import { createSocket } from "node:dgram";

const TYPE_A = 1;
const ANSWER = Buffer.from([0xc0, 12, 0, TYPE_A, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1]);

const socket = createSocket("udp4", (query, { port, address }) => {
  const end = query.indexOf(0, 12) + 5;
  const answers = query.readUInt16BE(end - 4) === TYPE_A ? [ANSWER] : [];
  const head = Buffer.from([query[0], query[1], 0x81, 0x80, 0, 1, 0, answers.length, 0, 0, 0, 0]);
  socket.send([head, query.subarray(12, end), ...answers], port, address);
});
socket.bind(53, "127.0.0.1");
