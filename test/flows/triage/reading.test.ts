// What `triage` makes of a playbook's matchers, of reports that are cut off, and of a model's citation.
import { expect, it } from "vitest";
import { cli } from "../../support/cli.ts";
import { answer, calls, startModel } from "../../support/model.ts";
import { scratch } from "../../support/scratch.ts";

const EXIT = "##[error]Process completed with exit code 1.";
const logOf = (...lines) =>
  ["##[group]Run make check", "make check", "shell: bash", "##[endgroup]", ...lines, EXIT].join("\n");
const MATCHER = String.raw`matchers:
  rules: { matches: '^RULE (?<subject>\S+) broke in (?<path>\S+)@(?<line>\d+): (?<error>.+)$' }
`;

async function triage(files, { args = [], env = {} } = {}) {
  const { stdout, stderr } = await cli(["triage", "ci.log", "--json", ...args], { cwd: scratch(files), env });
  return stdout ? JSON.parse(stdout) : stderr;
}

it.each([MATCHER, Buffer.from(`\ufeff${MATCHER}`, "utf16le")])(
  "reads a tool by the matcher of playbook %#",
  async (text) => {
    const files = { "ci.log": logOf("RULE width broke in a.cfg@3: too wide"), "own.yml": text };
    expect((await triage(files, { args: ["--playbook", "own.yml"] })).findings).toMatchObject([
      { headline: "width: too wide", place: { path: "a.cfg", line: 3 } },
    ]);
  },
);

it("refuses a matcher with no group for the error", async () => {
  const files = { "ci.log": logOf("a"), "own.yml": "matchers:\n  rules: { matches: RULE }" };
  expect(JSON.stringify(await triage(files, { args: ["--playbook", "own.yml"] }))).toContain("(?<error>");
});

it("counts the good reports beside one that is cut off", async () => {
  const xml = '<testsuite><testcase name="adds"><failure message="no cart"/></testcase></testsuite>';
  const files = { "ci.log": logOf("make: *** [check] Error 1"), "a.xml": xml, "b.xml": xml.slice(0, 30) };
  expect(await triage(files, { args: ["--junit", "a.xml", "--junit", "b.xml"] })).toMatchObject({
    findings: [{ headline: "adds: no cart" }],
    warnings: [expect.stringContaining("b.xml")],
  });
});

it("follows the model's citation, but not in the verdict or the fingerprint", async () => {
  const files = {
    "ci.log": logOf("rules/tax.cfg:7: rate is 0", ...Array(20).fill("next"), "Error: the self-test's own error"),
  };
  const { env, requests } = await startModel(answer("The rate is 0.", { citing: "rate is 0", nextSteps: [] }));
  const [[computed], [explained]] = [(await triage(files)).findings, (await triage(files, { env })).findings];
  expect(computed.headline).toContain("self-test");
  expect(JSON.stringify(explained)).not.toContain("self-test");
  expect(explained).toMatchObject({
    headline: expect.stringContaining("rate is 0"),
    place: { path: "rules/tax.cfg", line: 7 },
    nextSteps: ["Start at rules/tax.cfg:7."],
    verdict: computed.verdict,
    fingerprint: computed.fingerprint,
  });
  expect(requests[0].text).toContain("may be wrong");
});

it.each([
  [[], ["b.c", "a.c"]],
  [[1], ["b.c"]],
])("leads with the finding that is cited, and drops the echoes %j", async (echoes, paths) => {
  const { env } = await startModel(answer("It has no name.", { citing: "b.c:2:1", echoes }));
  const { findings } = await triage({ "ci.log": logOf("a.c:1:1: error: no type", "b.c:2:1: error: no name") }, { env });
  expect(findings.map(({ place }) => place.path)).toEqual(paths);
});

it("lets the model read a range of lines", async () => {
  const { env, requests } = await startModel(
    calls(["read_source", { source: "s1", line: 14, endLine: 15 }]),
    answer("No."),
  );
  const lines = Array.from({ length: 300 }, (_, n) => `Downloading part ${n + 5}.`);
  await triage({ "ci.log": logOf(...lines, "Error: no cart") }, { env });
  expect([13, 14, 15, 16].map((n) => requests[1].text.includes(`part ${n}.`))).toEqual([false, true, true, false]);
});
