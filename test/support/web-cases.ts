import { once } from "node:events";
import { createServer } from "node:http";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { forEachTarget } from "../../src/playbook/targets.ts";
import { runChecks } from "../../src/tools/checks/run.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { runContext } from "./context.ts";
import { scratch } from "./scratch.ts";

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

export async function startSite(answer) {
  const paths = [];
  const port = await listen(
    createServer((request, response) => {
      paths.push(request.url);
      answer(response, request);
    }),
  );
  return { url: `http://127.0.0.1:${port}/`, port, paths };
}

/** One round of a playbook's checks, for its first target, by name. `seconds` is how long a server is waited for. */
export async function readingsOf(keys, { env = {}, seconds, files } = {}) {
  const cwd = scratch({ "p.yml": JSON.stringify(keys), ...files });
  const [playbook] = forEachTarget(await loadPlaybook("p.yml", { cwd }));
  if (seconds) for (const command of Object.values(playbook.commands)) command.timeout = 2000 * seconds;
  const context = runContext({ env: { PATH: process.env.PATH, ...env }, cwd });
  const readings = await runChecks(createExecutor(context, playbook), playbook.checks, { env: context.env });
  return Object.fromEntries(readings.map((reading) => [reading.name, reading]));
}

/** The built-in patrol of a site, with a check of its page besides. */
export function sitePatrol(url, target = {}) {
  const page = { call: "http_body", with: { url }, expect: { not_matches: "Fatal error|hors d'état" } };
  return { extends: "http-endpoint", targets: [{ name: "shop", url, ...target }], checks: { page } };
}

const BAD_PAGE = "<p>Fatal error</p>";
const FILLER = "<p>All is well.</p>\n".repeat(10_000);
const send = (status, headers, body?) => (response) => response.writeHead(status, headers).end(body);
const sendOnTo = (then) => (response, request) =>
  request.url === "/" ? send(302, { location: "/next" })(response) : then(response);

function pour(response) {
  const more = () => response.write(Buffer.alloc(2 ** 20, "a"), (error) => error || more());
  more();
}

/** What a site does; the states of its status, seconds and page; and the reason of the first that is not healthy. */
export const SITES = [
  ["answers", send(200, {}, "fine"), "healthy healthy healthy"],
  ["answers 503", send(503, {}, "sorry"), "failing skipped healthy", /^shop answers 503$/],
  ["redirects to itself", send(302, { location: "/" }), "failing skipped failing", /redirects in a loop/],
  ["redirects to an error", sendOnTo(send(500, {}, BAD_PAGE)), "failing skipped failing", /500/],
  ["redirects to a page", sendOnTo(send(200, {}, "fine")), "healthy healthy healthy"],
  ["redirects to nowhere", send(302, {}), "failing skipped failing", /gives no address/],
  [
    "sets a cookie and sends the visitor back",
    (response, { headers }) =>
      send(...(headers.cookie === "seen=1" ? [200, {}] : [302, { location: "/", "set-cookie": "seen=1; Path=/" }]))(
        response,
      ),
    "healthy healthy healthy",
  ],
  ["gzips a bad page", send(200, { "content-encoding": "gzip" }, gzipSync(BAD_PAGE)), "healthy healthy failing"],
  [
    "packs a bad page with Brotli",
    send(200, { "content-encoding": "br" }, brotliCompressSync(BAD_PAGE)),
    "healthy healthy failing",
  ],
  [
    "sends half of a gzipped page",
    send(200, { "content-encoding": "gzip" }, gzipSync(BAD_PAGE).subarray(0, 15)),
    "healthy healthy unknown",
    /could not be decoded/,
  ],
  [
    "packs a page in a way that we did not ask for",
    send(200, { "content-encoding": "zstd" }, "x"),
    "healthy healthy unknown",
    /packed with zstd/,
  ],
  [
    "writes a bad page in Latin-1",
    send(200, { "content-type": "text/html; charset=iso-8859-1" }, Buffer.from("hors d'état", "latin1")),
    "healthy healthy failing",
  ],
  [
    "writes in Latin-1 and does not say so",
    send(200, {}, Buffer.from("hors d'état", "latin1")),
    "healthy healthy unknown",
    /not utf-8 text/i,
  ],
  [
    "has a bad line in the middle of a long page",
    send(200, {}, `${FILLER}${BAD_PAGE}${FILLER}`),
    "healthy healthy failing",
  ],
  ["has a long page", send(200, {}, FILLER + FILLER), "healthy healthy healthy"],
  ["streams for ever", (response) => response.write("tick\n"), "healthy healthy unknown", /does not end/],
  ["pours out data for ever", pour, "healthy healthy unknown", /over 10 MB/],
  [
    "stalls in a page of a stated length",
    (response) => response.writeHead(200, { "content-length": 100 }).write("half"),
    "failing skipped failing",
    /no whole answer/,
  ],
  [
    "hangs up in the middle of a page",
    (response) => response.write("half", () => response.destroy()),
    "failing skipped failing",
    /broken answer/,
  ],
  [
    "sends more bytes than it announced",
    (response) => response.socket.end("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nfine\n<!-- cached -->"),
    "healthy healthy healthy",
  ],
  [
    "names a character set as its packing",
    send(200, { "content-encoding": "UTF-8" }, BAD_PAGE),
    "healthy healthy failing",
  ],
  [
    "redirects to an address with an accent",
    (response, { url }) =>
      url === "/caf%C3%A9"
        ? response.end("fine")
        : response.socket.end("HTTP/1.1 302 Found\r\nLocation: /café\r\nContent-Length: 0\r\n\r\n"),
    "healthy healthy healthy",
  ],
  ["never answers", () => {}, "failing skipped failing", /no whole answer/],
];

export function summaryOf(readings) {
  const all = Object.values(readings);
  const reason = all.find(({ state }) => state !== "healthy")?.reason ?? "";
  return { states: all.map(({ state }) => state).join(" "), reason };
}
