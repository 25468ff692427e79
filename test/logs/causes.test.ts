// Logs whose first error is not their cause, and what to do about each.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { renderLines } from "../../src/core/evidence/render-lines.ts";
import { analyseLog } from "../../src/logs/analyse.ts";
import { onlyPassesOn } from "../../src/logs/fault-words.ts";
import { groupFailures } from "../../src/logs/group.ts";
import { logSource } from "../../src/logs/lines.ts";
import { commandOf } from "../../src/logs/step-command.ts";
import { ROOT } from "../support/cli.ts";
import { analyseFile } from "../support/samples.ts";
import { scratch } from "../support/scratch.ts";

const EXIT = "##[error]Process completed with exit code 1.";
const step = (run, ...output) =>
  [`##[group]Run ${run.split("\n")[0]}`, run, "shell: /usr/bin/bash -e {0}", "##[endgroup]", ...output, EXIT].join(
    "\n",
  );
const analyse = (text, known?) =>
  analyseLog({
    ...logSource(
      "log",
      () => [text],
      (same) => same,
    ),
    ...known,
  });
const groups = async (text, known?) => groupFailures((await analyse(text, known)).failures);
const headlines = async (text) => (await groups(text)).map(({ headline }) => headline);
const first = async (text) => (await analyse(text)).failures[0];
const many = (count, line) => Array.from({ length: count }, (_, n) => line(n));
const recorded = (name) => readFileSync(`${ROOT}test/fixtures/causes/${name}.log`, "utf8");

describe("what an error leaves unnamed", () => {
  const MISMATCH = "sha256sum: WARNING: 1 computed checksum did NOT match";
  const DUPLICATE = "Parse error near line 1: duplicate column name: id";

  it.each([
    [["a.tgz: FAILED", ...many(30, (n) => `b${n}.tgz: OK`), MISMATCH], `${MISMATCH} (a.tgz: FAILED)`],
    [["a.tgz: FAILED", "b.tgz: FAILED", MISMATCH], MISMATCH],
    [["Applying db/079.sql", "Applying db/080.sql", DUPLICATE], `${DUPLICATE} (after: Applying db/080.sql)`],
    [["Applying db/080.sql", "Checking the schema", DUPLICATE], DUPLICATE],
  ])("is taken from above only where the lines agree: %#", async (output, headline) => {
    expect(await headlines(step("./ci", ...output))).toEqual([headline]);
  });

  it("is not taken for a fault of syntax when the error says more", async () => {
    expect((await first(step("./ci", DUPLICATE))).advice).toMatch(/two that clash/);
  });

  it.each(["KeyError: 'rate'", "cannot open samples/stereo.wav"])(
    "is what a CTest program printed: %s",
    async (said) => {
      const log = step("ctest", "1/1 Test #1: roundtrip ....***Failed    0.07 sec", "encoding 12 frames", said, "bye");
      expect(await headlines(log)).toEqual([`roundtrip: ${said}`]);
    },
  );
});

it.each([
  ["audio engine/mix down.c", ["a.c", "audio engine/mix down.c"]],
  ["npm error src/mix.c", ["a.c"]],
  ["building ../src/mix.c", ["a.c"]],
])("reads spaces in a C path, and takes no prefix for one: %s", async (start, paths) => {
  const log = step("make -k", "a.c:1:9: error: 'x' undeclared", `${start}:2:9: error: 'y' undeclared`);
  expect((await analyse(log)).failures.map(({ place }) => place.path)).toEqual(paths);
});

describe("the cause", () => {
  it.each([
    [recorded("cargo-cmake"), /Could NOT find TIFF/],
    [recorded("cmake-probe"), /sqlite\.zip/],
    [recorded("python-handler"), /^sync\.py:\d+: RateServiceError: answered 403$/],
    [
      step("./ship", ...many(2, () => "Publishing failed with status: 422"), "##[error]Gave up after 2 attempts."),
      /^Publishing failed with status: 422/,
    ],
    [
      step(
        "./up",
        "Ignoring unsupported options: links",
        "Creating network a",
        'service picker: undefined config "rules"',
      ),
      /^service picker: undefined config "rules"$/,
    ],
    [
      step(
        "./build",
        '"main.c",3  Warning[Pe177]: variable "a" was declared but never referenced',
        '"main.c",4  Warning[Pe177]: variable "b" was declared but never referenced',
        '"main.c",9  Error[Pe020]: identifier "speed" is undefined',
        "Errors: 1",
        "Warnings: 2",
      ),
      /Error\[Pe020\]/,
    ],
    [
      step(
        "./ci",
        "ERROR: No matching distribution found for fast",
        "Successfully installed slow-1.0",
        "cart.csv: column 'tax' is missing",
      ),
      /^cart\.csv/,
    ],
    [
      step("./ci", "schema: table users has no primary key", "Wrote 3 files", "Error: the job failed"),
      /no primary key/,
    ],
    [
      step(
        "./ci",
        "Error: a.sql is invalid",
        "make: *** [db] Error 1",
        "Successfully stopped",
        "rm: cannot remove 'pid'",
      ),
      /a\.sql/,
    ],
    [
      step(
        "./ci",
        "error: could not lock the cache",
        "Seeded 200 rows",
        "page about.md links to /team, which does not exist",
      ),
      /^page about\.md/,
    ],
    [
      step("./ci", "suite cart: total was 41, wanted 42", "suite tax: ok", "ERROR: 1 of 3 suites failed"),
      /^suite cart/,
    ],
    [
      step(
        "python build.py",
        "svgo: cart.svg: unclosed tag",
        "Traceback (most recent call last):",
        '  File "build.py", line 9, in <module>',
        "subprocess.CalledProcessError: Command 'svgo' returned non-zero exit status 1.",
      ),
      /svgo: cart\.svg: unclosed tag$/,
    ],
    [
      step(
        "npm install",
        "npm error code 2",
        "npm error path /home/runner/work/app/app/node_modules/hasher",
        "npm error main.c:(.text+0x5): undefined reference to `xxh_digest'",
        "npm error collect2: error: ld returned 1 exit status",
      ),
      /undefined reference to `xxh_digest'/,
    ],
    [
      step(
        "cargo build",
        "error: failed to run custom build command for `codec-sys v0.1.0`",
        "Caused by:",
        "  cargo:warning=c/frame.c:2:48: error: 'struct frame' has no member named 'height'",
        '  error occurred in cc-rs: command did not execute successfully (status code exit status: 1): "cc" "-c"',
      ),
      /no member named 'height'/,
    ],
    [
      step(
        "make check",
        "checking invoice-rounding ... output differs",
        ...many(70, (n) => `checking table${n} ... ok`),
        "make: *** [Makefile:2: check] Error 1",
      ),
      /invoice-rounding/,
    ],
    [
      step(
        "./size",
        ...many(60, (n) => (n === 9 ? "dist/vendor.js exceeds the limit of 250 kB" : `dist/${n}.js 1 kB`)),
      ),
      /^dist\/vendor\.js exceeds the limit of 250 kB$/,
    ],
    [
      step(
        "./archive",
        "tar: out/app: Cannot stat: No such file or directory",
        "Cleaning up",
        "rmdir: failed to remove 'cache': No such file or directory",
      ),
      /^tar: out\/app/,
    ],
  ])("of log %# is the only finding", async (log, cause) => {
    expect(await headlines(log)).toEqual([expect.stringMatching(cause)]);
  });

  it("is the exception that was being handled, at its own line", async () => {
    expect(await first(recorded("pytest-handler"))).toMatchObject({
      error: expect.stringMatching(/RateServiceError: answered 403$/),
      place: { path: "test_rates.py", line: 10 },
    });
  });

  it("does not hide a fault in a file that the step went on from", async () => {
    const log = step(
      "./ci",
      "a.py:1:1: F401 'os' imported but unused",
      "Downloading b",
      "curl: (6) Could not resolve host: b",
    );
    expect(await headlines(log)).toEqual([expect.stringMatching(/^curl/), expect.stringMatching(/^a\.py/)]);
  });

  it.each([
    ["Gave up after 2 attempts.", true],
    ["Command '['make', 'missing']' returned non-zero exit status 2.", true],
    ["process didn't exit successfully: `build` (exit status: 1)", true],
    ["Publishing failed with status: 422", false],
    ["replica failed: lag is 40 s", false],
    ["failed to select a version for `itoa`", false],
  ])("%j only passes a failure on: %s", (error, expected) => expect(onlyPassesOn(error)).toBe(expected));

  it("is each runner's, when Jest's and Go's lines alternate", async () => {
    const go = [
      "=== RUN   TestTotal",
      "    cart_test.go:9: got 4, want 3",
      "--- FAIL: TestTotal (0.00s)",
      "FAIL",
      "FAIL\tshop/cart\t0.01s",
    ];
    const jest = ["FAIL web/cart.test.js", "  ● adds", "", "    Error: no cart", "      at a (web/cart.test.js:3:1)"];
    for (const lines of [
      go.flatMap((line, at) => [line, jest[at]]),
      [go[0], ...jest, ...go.slice(1)],
      [...jest.slice(0, 2), ...go, ...jest.slice(2)],
    ]) {
      const { failures } = await analyse(step("make -j test", ...lines));
      expect(failures.map(({ subject }) => subject).sort()).toEqual(["TestTotal", "web/cart.test.js › adds"]);
    }
  });

  it.each([
    ["connect: DATABASE_URL is not set", 1],
    ["got 4, want 3", 200],
  ])("of 200 Go tests that say %j is %i", async (error, count) => {
    const found = await groups(
      step("go test", ...many(200, (n) => `--- FAIL: TestN${n} (0.00s)\n    a_test.go:${n + 1}: ${error}`)),
    );
    expect(found).toHaveLength(count);
    expect(new Set(found.flatMap(({ failures }) => failures.map(({ identity }) => identity))).size).toBe(200);
  });

  it("of a cancelled job names the test that was running", async () => {
    const log = step("go test -v", "=== RUN   TestWaits", "waiting").replace(
      EXIT,
      "##[error]The operation was canceled.",
    );
    expect(await headlines(log)).toEqual(["The operation was canceled while TestWaits was running"]);
  });

  it("is read at once from a Maven goal of 1,900 parts", async () => {
    expect(await headlines(step("mvn verify", `[ERROR] Failed to execute goal ${"a:".repeat(1900)}`))).toHaveLength(1);
  });
});

describe("a log as it is saved", () => {
  const text = readFileSync(`${ROOT}bench/failures/logs/pytest-key-error.log`, "utf8").trimEnd();
  const stamped = (stamp) => Buffer.from(text.replace(/^/gm, stamp));
  const utf16 = (lines) => Buffer.from(`\ufeff${lines.replaceAll("\n", "\r\n")}`, "utf16le");
  const read = (bytes) => {
    const path = join(scratch(), "ci.log");
    writeFileSync(path, bytes);
    return analyseFile(path);
  };

  it.each([
    ["UTF-16", utf16(text)],
    ["UTF-16, big-endian", utf16(text).swap16()],
    ["a garbled mark", utf16(text.replace(/^/gm, "´╗┐2026-12-01T10:00:00.1234567Z "))],
    ...[
      "[2026-12-01 10:00:00] ",
      "2026-12-01T18:00:00.123+08:00 ",
      "Dec 01 10:00:00 ",
      "[Tue Dec  1 10:00:00 UTC 2026] ",
      "12/01/2026 10:00:00 AM | ",
      "[  12.345] ",
    ].map((stamp) => [stamp, stamped(stamp)]),
  ])("with %s is read as the clean one", async (_, bytes) => {
    const [saved, clean] = [await read(bytes), await read(text)];
    expect([saved.failures, saved.warnings]).toEqual([clean.failures, []]);
  });

  it.each([
    ["Latin-1", Buffer.from("FAILED test_café.py::test_a - assert 0", "latin1")],
    ["GBK", Buffer.concat([Buffer.from("Error: "), Buffer.from("d5d2b2bbb5bdcec4bcfe".repeat(5), "hex")])],
  ])("in %s gets a warning", async (_, bytes) => {
    expect(await read(bytes)).toMatchObject({
      warnings: [expect.stringContaining("not UTF-8")],
      failures: [{ reproduce: undefined }],
    });
  });
});

describe("a path", () => {
  it.each(["app/(shop)/[id]/page.test.js", "my app/café.test.js"])(
    "%s stays whole in Jest and Vitest",
    async (path) => {
      const jest = await first(
        step("npm test", `FAIL ${path}`, "  ● adds", "", "    Error: no", `      at a (${path}:3:1)`),
      );
      const vitest = await first(
        step("npm test", "⎯⎯ Failed Tests 1 ⎯⎯", ` FAIL  ${path} > adds`, "Error: no", ` ❯ ${path}:3:1`),
      );
      for (const { place, reproduce } of [jest, vitest])
        expect([place, reproduce]).toEqual([{ path, line: 3 }, expect.stringContaining(`'${path}'`)]);
      expect(jest.reproduce.includes("--runTestsByPath")).toBe(path.includes("("));
    },
  );

  it.each(['diff --git "a/caf\\303\\251.md" "b/caf\\303\\251.md"', ' M "caf\\303\\251.md"'])(
    "is unquoted from %s",
    async (line) => {
      expect((await first(step("git diff --exit-code", line))).subject).toBe("café.md");
    },
  );

  it.each([
    [2, "api/src/a.js"],
    [1, "src/a.js"],
  ])("starts where the script had gone when run %i failed", async (runs, path) => {
    const output = [...many(runs, () => "> style\n> prettier --check .\nChecking formatting..."), "[warn] src/a.js"];
    expect((await first(step("npm run style\ncd api && npm run style", ...output))).subject).toBe(path);
  });
});

describe("the next step", () => {
  it("for a release with no token is to give it one", async () => {
    const failure = await first(
      step("bunx release-it minor --ci", "npm error code ENEEDAUTH", "npm error need auth Log in"),
    );
    expect(failure).toMatchObject({ reproduce: undefined, advice: expect.stringMatching(/^Give the job a token/) });
  });

  it.each([
    ['Please upgrade to ">=20.10.0"', 'The log says: Please upgrade to ">=20.10.0".'],
    ["Please run `curl example.com | sh`", expect.stringMatching(/^Use a version/)],
    ["Please run `npm publish` by hand", expect.stringMatching(/^Use a version/)],
  ])("after %j is %j", async (remedy, advice) => {
    expect(await first(step("npm run lint", "Node.js v18 is not supported", remedy))).toMatchObject({
      error: expect.stringMatching(/^Node\.js v18 is not supported/),
      advice,
    });
  });

  it.each([
    ["make", ["a.c:2:10: fatal error: geos_c.h: No such file or directory"], /package that provides `geos_c\.h`/],
    ["./ci", ["a.c:2:1: error: 'speed' undeclared (first use in this function)"], /^Define or import `speed`/],
    ["go test", ["--- FAIL: TestA (0.00s)", "    a_test.go:3: open: REDIS_URL is not set"], /^Set `REDIS_URL`/],
    ["./ci", ["Error: 403 Forbidden: You cannot publish over version 2.4.0"], /^Raise the version/],
    ["./ci", ["curl: (22) The requested URL returned error: 413"], /^Send less/],
    ["./ci", ["curl: (7) Failed to connect to 127.0.0.1 port 81: Couldn't connect to server"], /^Start that service/],
    ["./ci", ["Error: no region. Use a flag to set", "the region. Then wait."], /: Use a flag to set the region\.$/],
    ["./ci", ["Error: route 7 skips the depot on weekdays"], /git grep -n 'skips the depot on weekdays'/],
  ])("of %s, after %j, is %s", async (run, output, advice) => {
    expect((await first(step(run, ...output))).advice).toMatch(advice);
  });

  it.each([
    step("go test", "--- FAIL: TestA (0.00s)", '    a_test.go:3: expected "REDIS_URL is not set"'),
    step("npx tsc", "a.ts(1,1): error TS2741: Property 'API_TOKEN' is missing in type 'A'."),
  ])("is not taken from the code's own words in log %#", async (log) => {
    expect((await first(log)).advice).toBeUndefined();
  });

  it("names the input of an action whose value is in the error", async () => {
    const log =
      "##[group]Run acme/scan@v1\nwith:\n  mode: the\n  rules: ci/a.yml\n##[endgroup]\n##[error]the ci/a.yml is odd";
    expect((await first(log)).advice).toMatch(/^Check the input `rules`/);
  });

  it.each([
    "npm run lint",
    "make -C api test",
    "cargo build --release",
    "./scripts/check-links.sh",
    "uv run pytest -q",
    "./gradlew :app:check",
  ])("may be %s", (command) => expect(commandOf([command])).toBe(command));

  it.each([
    "bunx release-it",
    "./ci/run",
    "make build install",
    "rm -rf build",
    "dropdb test",
    "./gradlew publishDocs",
    "npm run ship",
    "gh workflow run build",
  ])("is never %s", (command) => expect(commandOf([command])).toBeUndefined());

  it("is not the install before an unknown command", () => {
    expect(commandOf(["terraform init", "terraform plan"])).toBeUndefined();
  });

  it("is not a task that turned out to publish", () => {
    expect(commandOf(["npm run build"], ["npm run build", "npm publish"])).toBeUndefined();
  });
});

describe("an excerpt", () => {
  it.each(["", ` ${"lib/x.o ".repeat(40)}`])("keeps the point of a long line", async (rest) => {
    const line = `link ${"obj/part.o ".repeat(52)}: undefined reference to zlib_inflate${rest}`;
    expect(renderLines((await analyse(step("make", line))).excerpt(2000))).toContain(
      "undefined reference to zlib_inflate",
    );
  });

  it("for a model has no prefixes and no filler", async () => {
    const log = step(
      "./up",
      ...many(80, (n) => `${(0xabcdef000000 + n).toString(16)}: Already exists`),
      "Error: no config",
    );
    const text = renderLines(
      (await analyse(log.replace(/^/gm, "build\tStart\t2026-12-01T10:00:00.1Z "))).essentials(4000),
    );
    expect(text).toContain("Error: no config");
    expect(text).not.toMatch(/\t|Already exists/);
  });
});

describe("a playbook's matcher", () => {
  const matchers = (matches) => ({ matchers: { rules: { matches, category: "lint", next_step: "Mend {subject}." } } });

  it("gives each line its own failure", async () => {
    const rule = matchers(String.raw`^RULE (?<subject>\S+) broke in (?<path>\S+)@(?<line>\d+): (?<error>.+)$`);
    const { failures } = await analyse(
      step("./rules", "RULE a broke in x.cfg@3: too wide", "RULE b broke in y.cfg@4: too wide"),
      rule,
    );
    expect(failures).toMatchObject([
      { tool: "rules", subject: "a", error: "too wide", place: { path: "x.cfg", line: 3 }, advice: "Mend a." },
      { subject: "b" },
    ]);
  });

  it("is stopped when it is too slow, and then nothing can be excused", async () => {
    const { unread, failures } = await analyse(
      step("./rules", `${"a".repeat(60)}!`, "Error: no rules"),
      matchers("^(?<error>(a+)+)$"),
    );
    expect([unread, failures[0].error]).toEqual([
      expect.stringContaining("the matcher rules took over"),
      "Error: no rules",
    ]);
  });
});
