import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRedactor } from "../../src/core/evidence/redact.ts";
import { analyseLog } from "../../src/logs/analyse.ts";
import { groupFailures } from "../../src/logs/group.ts";
import { logSource } from "../../src/logs/lines.ts";
import { commandOf } from "../../src/logs/step-command.ts";
import { ROOT } from "../support/cli.ts";

const redact = createRedactor({});
const sourceOf = (text) => logSource("log", () => text.match(/.{1,65536}/gs), redact);
const analyse = (text, green?) => analyseLog(sourceOf(text), { green: green && sourceOf(green) });
const groups = async (text, green?) => groupFailures((await analyse(text, green)).failures);
const headlines = async (text, green?) => (await groups(text, green)).map(({ headline }) => headline);
const caused = (name) => readFileSync(`${ROOT}bench/failures/logs/${name}.log`, "utf8");
const many = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
const EXIT = "##[error]Process completed with exit code 1.";
const step = (script, output) =>
  `##[group]Run ${script}\n${script}\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n${output}`;
const failed = (output, script = "./check") => step(script, `${output}\n${EXIT}`);

describe("causes", () => {
  it("are four when three unrelated tests fail, and 200 of one exception", async () => {
    const log = [
      many(3, (n) => `FAILED a.py::test_${n} - assert 1 == 2`),
      many(200, (n) => `ERROR b.py::test_${n} - KeyError: 'dsn'`),
    ];
    const found = await groups(log.join("\n"));
    expect(found.map(({ failures }) => failures.length)).toEqual([200, 1, 1, 1]);
    expect(found[0].headline).toBe("200 tests: KeyError: 'dsn'");
    expect(new Set(found.map(({ fingerprint }) => fingerprint)).size).toBe(4);
  });

  it("are two for one exception in two places, wherever their lines move", async () => {
    const block = (name, line) => `___ ${name} ___\nE   KeyError: 'a'\n\nshop.py:${line}: KeyError`;
    const log = (shift) => `=== FAILURES ===\n${block("test_a", 3 + shift)}\n${block("test_b", 9 + shift)}`;
    const [before, after] = await Promise.all(
      [0, 5].map(async (shift) => (await groups(log(shift))).map((group) => group.fingerprint)),
    );
    expect(new Set(before).size).toBe(2);
    expect(after).toEqual(before);
  });

  it.each(["[NAME] ", "NAME-1  | ", "@shop/NAME:test: ", "packages/NAME test: ", "#9 1.25 [NAME] "])(
    "are found behind the prefix %j",
    async (prefix) => {
      const output = (name) =>
        ["=== FAILURES ===", `___ test_${name} ___`, `E   KeyError: '${name}'`].map(
          (line) => prefix.replace("NAME", name) + line,
        );
      const log = output("web").flatMap((line, at) => [line, output("api")[at]]);
      expect(await headlines(log.join("\n"))).toEqual(["test_web: KeyError: 'web'", "test_api: KeyError: 'api'"]);
    },
  );

  it.each([
    "all good\n5 passed in 0.1s",
    "all good",
    "ERROR retrying the connection\n5 passed in 0.1s",
    "a.c:1:1: warning: unused variable 'x'\ndone",
  ])("are none in %j", async (log) => {
    expect((await analyse(log)).failures).toEqual([]);
  });
});

describe("a log of 4 MB", () => {
  const filler = many(70_000, (n) => `built the module number ${n}`);
  const jest = (n) => `FAIL a.test.js\n  ● case ${n}\n\n    Error: no cart\n\nPASS b.test.js`;

  it("gives every failure that a small one would", async () => {
    const { failures, unread } = await analyse(failed([jest(1), filler, jest(2), filler].join("\n")));
    expect([failures.map(({ subject }) => subject), unread]).toEqual([
      ["a.test.js › case 1", "a.test.js › case 2"],
      undefined,
    ]);
  });

  it("gives its only fault, in its middle", async () => {
    const fault = "cp: cannot create regular file '/srv/app': Permission denied";
    expect(await headlines(failed([filler, fault, filler].join("\n")))).toEqual([fault]);
  });
});

describe("a log too large to keep whole", () => {
  const filler = `${"built a module ".repeat(100)}\n`.repeat(12_000);

  it("says so, and shows no run as finished", async () => {
    const { unread, runs } = await analyse(failed(`${filler}${filler}FAILED a.py::test_a\n1 failed in 1.0s`));
    expect(unread).toMatch(/^The log is too large/);
    expect(runs).toMatchObject([{ tool: "pytest", end: undefined }]);
  });

  it("has no warning when only a step that passed is huge", async () => {
    expect((await analyse(step("make", filler + filler) + failed("Error: no cart"))).unread).toBeUndefined();
  });

  it("still counts every failed test", async () => {
    const log = `${filler}${many(3000, (n) => `FAILED a.py::test_${n} - KeyError: 'dsn'`)}\n${filler}`;
    expect(await headlines(log)).toEqual(["3000 tests: KeyError: 'dsn'"]);
  });

  it("hides the secrets around an error, and keeps its line's number", async () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${"c2VjcmV0c2VjcmV0c2VjcmV0\n".repeat(20)}-----END PRIVATE KEY-----`;
    const { excerpt } = await analyse(`${filler}${key}\nTypeError: bad ghp_${"a1".repeat(18)}\n${filler}`);
    expect(excerpt(8000)).toContainEqual({ number: 12_023, text: "TypeError: bad [redacted]" });
    expect(JSON.stringify(excerpt(100_000))).not.toContain("c2VjcmV0");
  });
});

describe("the headline", () => {
  it.each([
    ["a.c:3:1: error: no type 'foo'\na.c:9:1: error: no member 'x'\nmake: *** [a.o] Error 1", /^a.c:3: no type 'foo'$/],
    ["[2/9] suite TEST FAILURE: no answer\nError: No such object: db", /TEST FAILURE: no answer$/],
    ["Linking app\n##[error]The operation was canceled.", /cancel/],
    ["The tree is dirty\n+ exit 1\n+ print_stats\nCache errors   0\nCache hits   12", /^The tree is dirty$/],
    ["Rebase first\n##[error]Executing the custom container implementation failed. Please contact…", /^Rebase first$/],
    ["E   DeprecationWarning: old unit\n1 error in 3s", /^DeprecationWarning: old unit$/],
    ["AssertionError: throughput 3 MB/s", /throughput 3 MB\/s/],
    ["FAILED t.py::test_highs_and_lows_are_reported_for_each_day", /test_highs_and_lows_are_reported_for_each_day/],
    [`ld: error: ${"lib/object.o ".repeat(52)}undefined symbol: total`, /undefined symbol: total$/],
    [failed("The schema has no table 'carts'\nError: validation failed, see above"), /no table 'carts'/],
    [failed("Error: found the following errors:\n  - price is negative"), /price is negative/],
    [failed("The key 'tax' has no translation\nError: Command failed with exit code 2"), /no translation/],
    [failed("Docs are stale\nmake: *** [Makefile:3: docs] Error 1"), /^Docs are stale$/],
    [failed("Branch: main\nThe change is too large; refusing to go on"), /refusing to go on/],
    [failed("", "test -f dist/app.js"), /^`test -f dist\/app.js` ended with exit code 1 and printed no reason$/],
    [
      failed("Files without a header:\na.c\nb.c\n\nRun make headers to mend them."),
      /^Files without a header: a.c b.c$/,
    ],
    [
      failed("Errors found:\n+---+\n| a.po | bad plural |\n+---+\nValidation failed with 1 error."),
      /^Errors found: a.po, bad plural$/,
    ],
    [failed("Error: Failed to publish\n\nCaused by:\n    version 1.2 exists"), /version 1.2 exists$/],
    [failed("Server never became ready\nRemoving network app"), /^Server never became ready$/],
    [
      failed('level=info msg="start"\nlevel=fatal msg="no version"\nlevel=info msg="bye"'),
      /^level=fatal msg="no version"$/,
    ],
    [failed("warning[unpinned]: no commit\n  --> ci.yml:12:9\n\n3 findings"), /^ci.yml:12: unpinned: no commit$/],
    [failed("--- want.txt\n+++ got.txt\n@@ -1 +1 @@\n-b\n+c"), /^want.txt differs from what is expected: -b \+c$/],
    [failed("page.tmpl:4:2: unclosed action"), /^page.tmpl:4: unclosed action$/],
    [failed("api.proto:7:1: warning: field is unused", "check --strict"), /^api.proto:7: field is unused$/],
    [
      `${step("git describe", "fatal: No names found")}\n${failed("Prices differ")}\nPost job cleanup.\n##[error]Error: no cache`,
      /^Prices differ$/,
    ],
    [`${step("./lint || true", "##[error]a.x:1:1: error: odd")}\n${failed("Error: no cart")}`, /^Error: no cart$/],
  ])("of %j is %s", async (log, headline) => {
    expect((await headlines(log))[0]).toMatch(headline);
  });

  it.each([
    ["pytest-syntax", "compile", "shop/cart.py:6", "SyntaxError: expected ':'"],
    ["pytest-missing-module", "dependency", "shop/shipping.py:2", "ModuleNotFoundError: No module named 'pycountry'"],
    ["maven-missing-import", "compile", "src/main/java/com/example/Stock.java:6", "cannot find symbol"],
  ])("of %s is of the kind %s, at %s", async (name, category, at, words) => {
    const [{ place, ...failure }] = (await analyse(caused(name))).failures;
    expect(failure).toMatchObject({ category, error: expect.stringContaining(words) });
    expect(`${place.path}:${place.line}`).toBe(at);
  });

  it("is the first of a long list of errors, and the excerpt shows it", async () => {
    const { failures, excerpt } = await analyse(
      many(400, (n) => `a.x:${n + 1}: error: No attribute "${n.toString(36)}"`),
    );
    expect([failures.length, failures[0].error, excerpt(300)[0].number]).toEqual([400, 'No attribute "0"', 1]);
  });

  it("is not an error that the green log prints too, though the fingerprint stays", async () => {
    const usual = "ValueError: expected by the retry test";
    const log = `${usual}\nerror: the schema is out of date`;
    const [[plain], [compared]] = [await groups(log), await groups(log, usual)];
    expect([plain.headline, compared.headline]).toEqual([usual, "error: the schema is out of date"]);
    expect(compared.fingerprint).toBe(plain.fingerprint);
  });

  it.each([
    ["curl: (6) Could not resolve host: example.com", "network"],
    ["toomanyrequests: You have reached your pull rate limit", "quota"],
    ["##[error]The runner has received a shutdown signal.", "runner"],
    ["npm error code E503\nnpm error 503 Service Unavailable - GET https://example.com/a", "network"],
    ["go: a@v1.0.0: reading https://example.com/a/@v/v1.0.0.mod: 503 Service Unavailable", "network"],
    [
      "error: failed to get `a` as a dependency of package `b`\n\nCaused by:\n  failed to get successful HTTP response from `https://example.com/config.json` (192.0.2.1), got 503",
      "network",
    ],
    [
      "ERROR: Could not install packages due to an OSError: Max retries exceeded with url: /a.whl (Caused by ResponseError('too many 503 error responses'))",
      "network",
    ],
    [
      "Could not fetch specs from https://example.com/ due to underlying error <bad response Service Unavailable 503 (https://example.com/specs.4.8.gz)>",
      "network",
    ],
    [
      `Gem::RemoteFetcher::FetchError: bad response Service Unavailable 503 (https://example.com/a.gem)\n${"  /usr/lib/ruby/a.rb:1:in `b'\n".repeat(30)}An error occurred while installing a (1.0), and Bundler cannot continue.`,
      "network",
    ],
    ['The "https://example.com/p2/a.json" file could not be downloaded (HTTP/2 503 )', "network"],
    ["ERR_PNPM_FETCH_503  GET https://example.com/a: Service Unavailable - 503", "network"],
    ["E: Failed to fetch http://example.com/a.deb  503  Service Unavailable", "network"],
    ["error NU1301: Response status code does not indicate success: 503 (Service Unavailable).", "network"],
    [
      "Retrying fetcher due to error (2/4): bad response Service Unavailable 503\nCould not find gem 'a' in any source.",
      undefined,
    ],
    ["Error: connect ETIMEDOUT 127.0.0.1:5432", undefined],
    ["FAILED t.py::test_retry - AssertionError: 502 Bad Gateway", undefined],
  ])("%s is infrastructure of the kind %s", async (line, kind) => {
    expect((await analyse(line)).infrastructure?.kind).toBe(kind);
  });
});

describe("the failed step's command", () => {
  it("repeats a failure of an unknown tool", async () => {
    expect((await groups(failed("Prices differ", "./prices --check")))[0].reproduce).toBe("./prices --check");
  });

  it.each([
    ["set -e\n# build\ncd web\nmake lint \\\n  test\necho done", "cd web && make lint test"],
    ["if true; then\n./run\nfi", undefined],
    ["deploy --token ***", undefined],
    ["exit 1", undefined],
  ])("%j is %s", (script, command) => {
    expect(commandOf(script.split("\n"))).toBe(command);
  });
});

describe("a CI system's marks", () => {
  const log = caused("pytest-key-error").split("\n").slice(1, -2);
  const each = (dress, end = "") => `${log.map(dress).join("\n")}\n${end}`;
  it.each(
    Object.entries({
      "gh run view": each((line) => `test\tRun tests\t2026-12-01T10:00:00.1234567Z ^[[31m${line}^[[0m`),
      Jenkins: each(
        (line) => `\x1b[8mha:////4Lp+AB/c==\x1b[0m[2026-12-01T10:00:00.123Z] ${line}`,
        "[Pipeline] }\nERROR: script returned exit code 1",
      ),
      "Jenkins' clock": each((line) => `10:00:00  ${line}`),
      GitLab: each(
        (line) => `2026-12-01T10:00:00.123456Z 01O ${line}`,
        "section_end:1:step_script\r\x1b[0KRunning after_script\n$ rm x\nrm: cannot remove 'x'\nERROR: Job failed: exit code 1",
      ),
      Buildkite: each((line) => `\x1b_bk;t=1796119200000\x07${line}\r`, "🚨 Error: The command exited with status 1"),
      TeamCity: each(
        (line) => `[10:00:00] :\t [Step 1/2] ${line}`,
        "[10:00:01]W:\t [Step 1/2] Process exited with code 1",
      ),
      Azure: `##[section]Starting: Test\n${each((line) => `2026-12-01T10:00:00.1234567Z ${line}`, "##[error]Bash exited with code '1'.")}`,
      Travis: `travis_time:start:0a\r\x1b[0K$ pytest\n${each((line) => `${line}\r`, 'The command "pytest" exited with 1.')}`,
      "CR line ends": log.join("\r"),
    }),
  )("of %s change nothing", async (_, dressed) => {
    const told = async (text) =>
      (await groups(text)).map(({ headline, fingerprint, failures }) => [headline, fingerprint, failures[0].place]);
    expect(await told(dressed)).toEqual(await told(log.join("\n")));
  });
});

it("takes a line of `gh run view --log` that has only its job, step and time for a blank one", async () => {
  const log = readFileSync(`${ROOT}test/fixtures/formats/cargo-test/unit.log`, "utf8");
  expect(await headlines(log.replace(/^/gm, "test\tRun tests\t2026-12-01T10:00:00.1234567Z "))).toEqual(
    await headlines(log),
  );
});

it("does not blame what Jenkins runs after a failure", async () => {
  const post = "[Pipeline] { (Declarative: Post Actions)\nError: No such container: db";
  expect(await headlines(`The schema is stale\n${post}\nERROR: script returned exit code 1`)).toEqual([
    "The schema is stale",
  ]);
});

describe("the fingerprint", () => {
  const of = async (text) => (await groups(text))[0].fingerprint;

  it("is blind to times, ids, ports, temporary paths and line shifts", async () => {
    const log = (id, port, folder, shift) =>
      `${"built\n".repeat(shift)}Error: job ${id} on :${port} failed in /tmp/${folder}/a.js:${shift} after ${port}ms`;
    const expected = await of(log(crypto.randomUUID(), 80, "x", 1));
    const parts = [fc.uuid(), fc.nat(65_535), fc.stringMatching(/^\w{1,12}$/), fc.nat(50)];
    await fc.assert(fc.asyncProperty(...parts, async (...values) => (await of(log(...values))) === expected));
  });

  it.each([
    ["curl: (22) The requested URL returned error: N", "401", "404"],
    ["FAILED t.py::test_N - assert False", "1", "2"],
    ["error: cannot install shop N", "1.2.0", "1.3.0"],
  ])("tells apart %j with %s and %s", async (log, one, other) => {
    expect(await of(log.replace(/N\b/, one))).not.toBe(await of(log.replace(/N\b/, other)));
  });

  it("is only a guess when there is only an exit code", async () => {
    expect((await analyse(EXIT)).failures).toMatchObject([{ isGuess: true }]);
  });
});
