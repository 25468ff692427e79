import { expect, it } from "vitest";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { forEachTarget } from "../../src/playbook/targets.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { runContext } from "../support/context.ts";
import { scratch } from "../support/scratch.ts";

const load = (text, others = {}) => loadPlaybook("p.yml", { cwd: scratch({ "p.yml": text, ...others }) });

it("watches several sites with a built-in, each confined to its own host", async () => {
  const playbook = await load(`extends: http-endpoint
targets:
  - { name: shop, url: https://shop.example.com }
  - { name: blog, url: "\${{ env.BLOG }}" }
checks:
  status: { severity: critical }
  seconds: null`);
  const [shop, blog] = forEachTarget(playbook);
  expect(shop).toMatchObject({ name: "p", target: { name: "shop" }, incidents: { close_after: 3 } });
  expect(Object.keys(shop.checks)).toEqual(["status"]);
  expect(shop.checks.status).toMatchObject({ severity: "critical", with: { url: "https://shop.example.com" } });
  expect(shop.commands.http_status.params.url.hosts).toEqual(["https://shop.example.com"]);
  // The commands are built once, however many targets there are.
  expect(blog.commands.http_status.run).toBe(shop.commands.http_status.run);
  expect(blog.checks.status.with.url).toBe("${{ env.BLOG }}");
});

it("leaves a built-in with no targets on its variable", async () => {
  const playbooks = forEachTarget(await load("extends: http-endpoint"));
  expect(playbooks.map(({ checks }) => checks.status.with.url)).toEqual(["${{ env.PATROL_URL }}"]);
});

it("adds toolsets and rules, replaces lists, and finds a parent's files from the parent", async () => {
  const playbook = await load(
    `extends: shared/base.yml
use: [git, { http: { hosts: [b.example.com] } }]
known: [{ matches: b, summary: own }]
group_by: [b]
checks: { it: { call: git_log } }`,
    {
      "shared/base.yml": `name: base
use: [./app.yml, { http: { hosts: [a.example.com] } }]
known: [{ matches: a, summary: inherited }]
group_by: [a]
checks: { it: { call: app_ping, expect: { below: 1 } } }`,
      "shared/app.yml": "commands: { ping: { run: uptime } }",
    },
  );
  expect(playbook).toMatchObject({ name: "p", group_by: ["b"], known: [{ summary: "own" }, { summary: "inherited" }] });
  expect(playbook.commands.http_status.params.url.hosts).toEqual(["b.example.com"]);
  expect(playbook.commands).toHaveProperty("app_ping");
  expect(playbook.checks.it.expect).toBeUndefined();
});

it("keeps a target's value one argument, and takes a limit from it", async () => {
  const playbook = await load(`targets: [{ name: a, file: my log, most: 5, mode: 0755 }]
commands: { size: { run: 'stat \${{ target.file }} \${{ target.mode }}' } }
checks: { size: { call: size, expect: { below: "\${{ target.most }}" } } }`);
  expect(forEachTarget(playbook)[0]).toMatchObject({
    commands: { size: { run: ["stat", "my log", "0755"] } },
    checks: { size: { expect: { below: 5 } } },
  });
});

it.each([
  ["extends: http-endpont", /^p.yml:1:1: .*"http-endpoint"\?/],
  ["extends: ./gone.yml", /no playbook at gone.yml/],
  ["extends: ./p.yml", /cycle/],
  ["extends: [a]", /extends must be text/],
  ["\n\nextends: ./bad.yml", /^bad.yml:2:\d+: There is no command "nope"/],
  ["extends: http-endpoint\nchecks:\n  status: { severity: high }", /^p.yml:3:\d+: .*critical/],
  ["extends: http-endpoint\nchecks:\n  status: { runbook: wiki }", /^p.yml:3:\d+: Give an http/],
  ["targets: [{ name: a }, { name: a }]", /Two targets are named a/],
  ["targets: [{ name: a, ssh: -v }]", /Write user@host/],
  ["targets: [{ url: a }]\ninstructions: ${{ target.url }}", /^p.yml:1:11: targets\[0\].name is missing. Add it.$/],
  ["targets: [{ name: a, ulr: b }]\ninstructions: ${{ target.url }}", /The target a has no url. .*"ulr"/],
  ["instructions: ${{ target.url }}", /needs targets/],
])("refuses %j", async (text, message) => {
  await expect(load(text, { "bad.yml": "checks:\n  a: { call: nope }" })).rejects.toThrow(message);
});

it("runs a command on the target that a value or an alert's label names, and otherwise asks which", async () => {
  const playbook = await load(`targets: [{ name: db1, word: one }, { name: db2, word: two }]
commands: { say: { run: "echo \${{ target.word }}" } }`);
  const context = runContext({ env: { PATH: process.env.PATH }, cwd: "/usr" });
  const say = (values, labels?) => createExecutor(context, playbook, { labels }).call("say", values);
  expect((await say({ target: "db2" })).stdout).toBe("two\n");
  expect((await say({}, { instance: "db2:9100" })).stdout).toBe("two\n");
  expect((await say({})).reason).toBe("target is required. Choose from db1, db2.");
});
