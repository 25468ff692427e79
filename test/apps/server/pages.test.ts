import fc from "fast-check";
import { expect, it } from "vitest";
import { renderOverview } from "../../../src/apps/server/pages/overview.ts";
import { renderRunPage } from "../../../src/apps/server/pages/run.ts";

/** Every page, with `text` in every place that outsiders can write to. */
function pagesWith(text) {
  const quote = { source: text, line: 2, endLine: 2, text, url: text };
  const table = { title: text, columns: [text, text], rows: [[text, { text, url: text }]] };
  const facts = [{ text, links: [{ text, url: text }] }];
  const finding = {
    subject: text,
    url: text,
    summary: text,
    nextSteps: [text],
    evidence: [quote],
    facts,
    tables: [table],
  };
  const report = {
    url: text,
    findings: [finding],
    checks: [{ name: text, state: "failing", reason: text }],
    proposals: [{ argv: [text], reason: text }],
    warnings: [text],
    usage: { modelCalls: 1, inputTokens: 1, outputTokens: 1 },
    model: text,
    durationMs: 1,
  };
  const alerts = [
    { status: "firing", labels: { alertname: text, [text]: text }, annotations: { summary: text }, url: text },
  ];
  const run = {
    id: text,
    title: text,
    playbook: text,
    machine: text,
    reason: text,
    status: "done",
    createdAt: 1,
    report,
    alerts,
  };
  const shown = [{ source: text, lines: [1, 2, 9].map((number) => ({ number, text })) }];
  const events = [
    { type: "step", text },
    { type: "brief", exhibits: shown },
    { type: "reply", calls: [{ name: text }], inputTokens: 1, outputTokens: 1, durationMs: 1 },
    { type: "command", call: { name: text, status: "refused", reason: text } },
    { type: "tool", name: text, arguments: { text }, note: text, shown: [] },
  ];
  const incident = {
    key: text,
    title: text,
    playbook: text,
    incident: { status: "open", openedAt: 1 },
    members: {},
    report,
  };
  const alike = {
    ...incident,
    kind: "alert",
    members: { one: { name: text, source: text, reason: text, firing: true } },
  };
  const windows = [{ id: text, playbook: text, from: 1, until: 9e12, by: text, note: text }];
  const patrols = [{ playbook: text, recent: [{ id: text, createdAt: 1, health: "failing" }] }];
  return [
    renderRunPage(run, events),
    renderOverview({
      incidents: [incident, alike, alike],
      patrols,
      windows,
      subjects: [text],
      tokens: [],
      runs: [run],
    }),
  ];
}

/** The tags and the names of their attributes. */
const skeletonOf = (page) => page.match(/<[^>]*>/g).map((tag) => tag.replace(/="[^"]*"/g, ""));

it("has the same tags and attributes whatever the text", () => {
  const unit = fc.constantFrom(
    "<script>",
    "</title>",
    '" onclick="',
    "'",
    "&lt;",
    "<!--",
    ">",
    "javascript:",
    "\u202e",
  );
  const expected = pagesWith("plain").map(skeletonOf);
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1, maxLength: 4 }), (text) => {
      const pages = pagesWith(text);
      expect(pages.map(skeletonOf)).toEqual(expected);
      expect(pages.join()).not.toContain("\u202e");
    }),
    { numRuns: 50 },
  );
});

it("marks the cited line and no other, in a file that needs no server", () => {
  const [page] = pagesWith("plain");
  expect(page.split("Timeline")[1].match(/<mark[^>]*>/g)).toEqual([expect.stringContaining('data-line="2"')]);
  expect(page).not.toMatch(/href=|src=|undefined|\[object/);
});
