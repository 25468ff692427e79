import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { freePort, startSshd } from "../support/daemons.ts";
import { scratch } from "../support/scratch.ts";
import { listen, readingsOf, SITES, sitePatrol, startSite, summaryOf } from "../support/web-cases.ts";

it("over ssh, every site is judged as it is from here", async () => {
  const { target } = await startSshd();
  for (const [name, answer, states, reason = /^/] of SITES) {
    const { url } = await startSite(answer);
    const seconds = /streams|stalls|never/.test(name) ? 2 : undefined;
    const summary = summaryOf(await readingsOf(sitePatrol(url, target), { seconds }));
    expect.soft(summary, name).toEqual({ states, reason: expect.stringMatching(reason) });
  }
});

it("over ssh, a closed port is told from an open one", async () => {
  const { target } = await startSshd();
  const [open, closed] = [await listen(createTcpServer()), await freePort()].map((port) => `127.0.0.1:${port}`);
  const check = (address) => ({ call: "tcp_connect", with: { address }, expect: { below: 30 } });
  const patrol = sitePatrol(`http://${closed}/`, target);
  const use = [{ tcp: { hosts: [open, closed] } }];
  const refused = { state: "failing", reason: expect.stringContaining("127.0.0.1 takes no connection on port") };
  expect(await readingsOf({ ...patrol, use, checks: { open: check(open), closed: check(closed) } })).toMatchObject({
    open: { state: "healthy" },
    closed: { ...refused, output: expect.stringContaining("(Connection refused)") },
    status: refused,
  });
});

/** A site for shop.test, whose certificate an intermediate has signed, and a proxy that is the only way to it. */
async function startShop({ siteDays, intermediateDays }) {
  const cwd = scratch();
  async function issue(name, days, extension, signer?) {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const request = ["req", "-new", ...key, "-subj", `/CN=${name}`, "-out", `${name}.csr`];
    await execa("openssl", request, { cwd });
    writeFileSync(join(cwd, "extensions"), extension);
    const by = signer ? ["-CA", `${signer}.pem`, "-CAkey", `${signer}.key`] : ["-signkey", `${name}.key`];
    const dated = ["-days", String(days), "-extfile", "extensions", "-out", `${name}.pem`];
    await execa("openssl", ["x509", "-req", "-in", `${name}.csr`, ...by, ...dated], { cwd });
  }
  await issue("Root", 3000, "basicConstraints=CA:true");
  await issue("Intermediate", intermediateDays, "basicConstraints=CA:true", "Root");
  await issue("site", siteDays, "subjectAltName=DNS:shop.test", "Intermediate");
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const identity = { key: read("site.key"), cert: read("site.pem") + read("Intermediate.pem") };
  const port = await listen(createHttpsServer(identity, (_, response) => response.end()));
  const tunnels = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(socket);
  });
  const proxied = { HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}`, PATROL_URL: "https://shop.test/" };
  async function patrol(name, more = {}) {
    const env = { ...proxied, CURL_CA_BUNDLE: join(cwd, "Root.pem"), ...more };
    return JSON.parse((await cli(["patrol", name, "--json", "--dry-run"], { cwd, env })).stdout);
  }
  return { patrol, tunnels };
}

it("tls-certificate flags an intermediate that expires before the site's own, through the proxy", async () => {
  const { patrol, tunnels } = await startShop({ siteDays: 80, intermediateDays: 3 });
  const { checks, findings } = await patrol("tls-certificate");
  expect(checks.map(({ state }) => state)).toEqual(["failing", "healthy"]);
  expect(findings[0].summary).toMatch(/Intermediate, which vouches for it, expires in [23] days/);
  expect(new Set(tunnels)).toEqual(new Set(["shop.test:443"]));
});

it("a chain that lasts is healthy, but only for its own name and with its authority trusted", async () => {
  const { patrol } = await startShop({ siteDays: 80, intermediateDays: 900 });
  for (const name of ["tls-certificate", "http-endpoint"]) {
    expect((await patrol(name)).outcome).toBe("healthy");
    for (const change of [{ CURL_CA_BUNDLE: "" }, { PATROL_URL: "https://blog.test/" }]) {
      const { checks, findings } = await patrol(name, change);
      expect(checks.map(({ state }) => state)).toContain("failing");
      expect(JSON.stringify(findings)).toMatch(/trusted: no|certificate is not accepted/);
    }
  }
});

it("an intermediate that has expired is flagged", async () => {
  const { patrol } = await startShop({ siteDays: 80, intermediateDays: -1 });
  const { checks, findings } = await patrol("tls-certificate");
  expect(checks.map(({ state }) => state)).toEqual(["failing", "failing"]);
  expect(findings[0].summary).toContain("has expired");
});
