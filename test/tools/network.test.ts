import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { freePort } from "../support/daemons.ts";
import { scratch } from "../support/scratch.ts";
import { listen, readingsOf, SITES, sitePatrol, startSite, summaryOf } from "../support/web-cases.ts";

it.each(SITES)("a site that %s", async (name, answer, states, reason = /^/) => {
  const { url } = await startSite(answer);
  const seconds = /streams|stalls|never/.test(name) ? 0.5 : undefined;
  expect(summaryOf(await readingsOf(sitePatrol(url), { seconds }))).toEqual({
    states,
    reason: expect.stringMatching(reason),
  });
});

it("a round of checks makes one request, and the next round makes its own", async () => {
  const { url, paths } = await startSite((response) => response.end());
  await readingsOf(sitePatrol(url));
  expect(paths).toHaveLength(1);
  await readingsOf(sitePatrol(url));
  expect(paths).toHaveLength(2);
});

it("a stream that says so is not waited for", async () => {
  const { url } = await startSite((response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n"),
  );
  expect(summaryOf(await readingsOf(sitePatrol(url), { seconds: 3600 })).states).toBe("healthy healthy unknown");
});

/** Every address goes to a proxy on loopback, which answers for any host. */
async function callThroughProxy(answer, command, hosts = ["shop.test", "blog.test"]) {
  const proxy = await startSite(answer);
  const cwd = scratch({ "p.yml": JSON.stringify({ use: [{ http: { hosts } }] }) });
  const env = { http_proxy: proxy.url };
  const { stdout } = await cli(["call", "p.yml", command, "url=http://shop.test/", "--json"], { cwd, env });
  return { ...JSON.parse(stdout), asked: proxy.paths };
}

it.each([
  ["http://blog.test/", true],
  ["http://www.shop.test/", true],
  ["http://www.www.shop.test/", false],
  ["http://shop.test:8080/", false],
  ["http://shop.test.other.test/", false],
  ["http://admin@shop.test/", false],
  ["ftp://shop.test/", false],
])("a redirect to %s is followed: %s", async (location, isFollowed) => {
  const answer = (response, { url }) => response.writeHead(url === "http://shop.test/" ? 302 : 200, { location }).end();
  const { asked, unseen } = await callThroughProxy(answer, "http_body");
  expect(asked).toEqual(["http://shop.test/", ...(isFollowed ? [location] : [])]);
  expect(unseen).toEqual(isFollowed ? undefined : expect.stringContaining("List that host"));
});

it("a proxy that refuses us says nothing of the site", async () => {
  expect(await callThroughProxy((response) => response.writeHead(407).end(), "http_status")).toMatchObject({
    exitCode: null,
    reason: expect.stringContaining("The proxy answers 407"),
  });
});

it.each([
  ["is down", async () => freePort(), "unknown", /proxy cannot be reached/],
  ["forbids the host", () => tunnelAnswering(403), "unknown", /proxy answers 403/],
  ["cannot reach the host", () => tunnelAnswering(503), "failing", /shop.test takes no connection/],
])("behind a proxy that %s", async (_, start, state, words) => {
  const env = { HTTPS_PROXY: `http://127.0.0.1:${await start()}`, PATROL_URL: "https://shop.test/" };
  for (const name of ["http-endpoint", "tls-certificate"]) {
    const { stdout } = await cli(["patrol", name, "--json", "--dry-run"], { cwd: scratch(), env });
    expect(JSON.parse(stdout).checks[0]).toMatchObject({ state, reason: expect.stringMatching(words) });
  }
});

function tunnelAnswering(status) {
  return listen(createServer().on("connect", (_, socket) => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`)));
}

it("tcp_connect times a connection, sends nothing, and reaches only what is listed", async () => {
  const received = [];
  const open = `127.0.0.1:${await listen(createTcpServer((socket) => socket.on("data", (data) => received.push(data))))}`;
  const closed = `127.0.0.1:${await freePort()}`;
  const check = (address) => ({ call: "tcp_connect", with: { address }, expect: { below: 30 } });
  const keys = {
    use: [{ tcp: { hosts: [open, closed, "localhost"] } }],
    checks: { open: check(open), closed: check(closed), bare: check("localhost"), other: check("${{ env.OTHER }}") },
  };
  expect(await readingsOf(keys, { env: { OTHER: `127.0.0.1:${await freePort()}` } })).toMatchObject({
    open: { state: "healthy" },
    closed: { state: "failing", reason: expect.stringContaining("takes no connection on port") },
    bare: { state: "unknown", reason: expect.stringContaining("not a host and a port") },
    other: { state: "unknown", reason: expect.stringContaining("must be one of") },
  });
  expect(received).toEqual([]);
});

it("a built-in command's output is redacted", async () => {
  const { url } = await startSite((response) => response.end("key sk-live-0123456789abcdef"));
  const { page } = await readingsOf(sitePatrol(url), { env: { SHOP_TOKEN: "sk-live-0123456789abcdef" } });
  expect(page.output).toMatch(/^key /);
  expect(page.output).not.toContain("0123456789");
});
