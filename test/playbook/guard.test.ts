import { realpathSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { guard } from "../../src/playbook/guard/guard.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { scratch } from "../support/scratch.ts";

const PLAYBOOK = `commands:
  text: { run: "grep --label=\${{ a }} \${{ b }} end", params: { a: { type: string }, b: { type: string } } }
  path: { run: "cat \${{ value }}", params: { value: { type: path, within: [logs] } } }
  word: { run: "echo \${{ value }}", params: { value: { type: string, pattern: "[a-z]+|x y", max_length: 5 } } }
  slow: { run: "echo \${{ value }}", params: { value: { type: string, pattern: "(a+)+" } } }
  count: { run: "head -n \${{ value }}", params: { value: { type: integer, min: 1, max: 9 } } }
  unit: { run: "echo \${{ value }}", params: { value: { type: enum, values: [web] } } }
  url: { run: "curl \${{ value }}", params: { value: { type: url, hosts: [shop.example.com] } } }
  pinned: { run: "echo \${{ value }}", params: { value: { type: string, value: fixed } } }`;

async function guarded() {
  const cwd = scratch({ "p.yml": PLAYBOOK, "logs/a.log": "", "logs/sub/b.log": "", "logs-old/c.log": "", outside: "" });
  symlinkSync("..", join(cwd, "logs/up"));
  symlinkSync("sub", join(cwd, "logs/in"));
  symlinkSync("../nothing-yet", join(cwd, "logs/dangling"));
  const { commands } = await loadPlaybook("p.yml", { cwd });
  return { cwd, rule: (name, values) => guard(commands[name], values, { cwd, env: { SECRET: "s3cret" } }) };
}

it("lets no value change the program, add an argument, become a flag or be expanded", async () => {
  const { rule } = await guarded();
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("-", " ", "\n", ";", "$(id)", "$&", "${{ b }}", "${{ env.SECRET }}"),
  );
  const value = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.asyncProperty(value, value, async (a, b) => {
      const isUnfit = b.startsWith("-") || (a + b).includes("\0");
      const expected = isUnfit ? { kind: "refused" } : { argv: ["grep", `--label=${a}`, b, "end"] };
      expect(await rule("text", { a, b })).toMatchObject(expected);
    }),
    { numRuns: 500 },
  );
});

it("lets no path leave within", async () => {
  const { cwd, rule } = await guarded();
  const step = fc.constantFrom("logs", "..", ".", "up", "in", "sub", "a.log", "outside", "logs-old", "", "dangling");
  let allowed = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 5 }), async (steps) => {
      const ruling = await rule("path", { value: ["logs", ...steps].join("/") });
      if (ruling.kind === "refused") return;
      allowed++;
      // The system's own answer for the part of the path that exists.
      for (let path = resolve(cwd, ruling.argv[1]); ; path = resolve(path, "..")) {
        const real = await Promise.resolve()
          .then(() => realpathSync.native(path))
          .catch(() => undefined);
        if (real) return void expect(`${real}/`).toContain(`${cwd}/logs/`);
      }
    }),
    { numRuns: 300 },
  );
  expect(allowed).toBeGreaterThan(50);
});

it.each([
  ["path", "logs/我的 [1] 'x'.log", "allowed"],
  ["path", "logs/.env.example", "allowed"],
  ["path", "logs/dangling", "refused"],
  ["path", "logs/.ENV", "refused"],
  ["path", "logs/.git/config", "refused"],
  ["path", "logs/id_rsa", "refused"],
  ["word", "x y", "allowed"],
  ["word", "ab\n", "refused"],
  ["word", "x y z", "refused"],
  ["word", "abcdef", "refused"],
  ["word", ["a", "b"], "refused"],
  ["slow", `${"a".repeat(60)}!`, "refused"],
  ["count", "9", "allowed"],
  ["count", 10, "refused"],
  ["count", "1e0", "refused"],
  ["unit", "Web", "refused"],
  ["url", "https://shop.example.com/a?b", "allowed"],
  ["url", "https://shop.example.com.example.org/", "refused"],
  ["url", "https://shop.example.com@example.org/", "refused"],
  ["url", "https://shop.example.com:8443/", "refused"],
  ["url", "file:///logs/a.log", "refused"],
  ["pinned", "other", "refused"],
])("a %s slot given %j is %s", async (name, value, kind) => {
  expect(await (await guarded()).rule(name, { value })).toMatchObject({ kind });
});
