import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { planAction } from "../../../src/core/plan.ts";
import { runApprovedAction } from "../../../src/flows/approval/run-action.ts";
import { loadPlaybook } from "../../../src/playbook/load.ts";
import { runContext } from "../../support/context.ts";
import { scratch } from "../../support/scratch.ts";
import { thread } from "./thread.ts";

const ARGV = ["sh", "-c", "echo ran >> flushes; echo 12 rows flushed; test ! -e broken"];
const PROPOSAL = { playbook: "web", action: "flush", values: {}, argv: ARGV, reason: "It is full." };
const reading = (state) => ({ name: "queue", state });

async function site() {
  const cwd = scratch({ "web.yml": `actions:\n  flush: { run: ${JSON.stringify(ARGV)} }\n` });
  const playbook = await loadPlaybook("web.yml", { cwd });
  const context = runContext({ cwd, env: { PATH: process.env.PATH } });
  const request = {
    title: "web",
    plan: planAction(PROPOSAL, "terminal"),
    playbooks: [{ ...playbook, name: "other", actions: {} }, playbook],
    approval: { via: "terminal", typed: "yes", by: "on call" },
  };
  return {
    cwd,
    act: (more?) => runApprovedAction(context, { ...request, ...more }),
    runs: () => (existsSync(join(cwd, "flushes")) ? readFileSync(join(cwd, "flushes"), "utf8") : ""),
  };
}

it("tells who approved, then runs the action once and quotes its output", async () => {
  const { act, runs } = await site();
  const heard = [];
  const result = await act({ onGranted: async (by) => heard.push([by, runs()]) });
  expect([heard, runs()]).toEqual([[["on call", ""]], "ran\n"]);
  expect(result).toMatchObject({ decision: "granted", by: "on call", report: { outcome: "acted" } });
  expect(result.report.findings).toMatchObject([{ evidence: [{ text: "12 rows flushed" }] }]);
  expect(result.report.reason).not.toContain("healthy");
});

it("reports an action that fails as failed", async () => {
  const { cwd, act } = await site();
  writeFileSync(join(cwd, "broken"), "");
  expect((await act()).report.outcome).toBe("failed");
});

it.each([
  { name: "a no", approval: { via: "terminal", typed: "no" } },
  { name: "no plan", plan: undefined },
  { name: "a playbook that is gone", playbooks: [] },
  { name: "a command that is no longer the playbook's", plan: planAction({ ...PROPOSAL, argv: ["true"] }, "terminal") },
  { name: "an incident that has ended", fault: { isOpen: false } },
  { name: "an ended incident whose checks fail", fault: { isOpen: false, isShownBy: () => true } },
  { name: "a fault that its checks no longer show", fault: { isOpen: true, isShownBy: () => false } },
  { name: "an objection of the caller's", approval: { via: "terminal", typed: "yes", check: async () => "No." } },
])("runs nothing after $name", async ({ name: _, ...request }) => {
  const { act, runs } = await site();
  expect([(await act(request)).report.outcome, runs()]).toEqual(["refused", ""]);
});

it.each([
  { after: ["healthy", "healthy"], says: "Every check is healthy now" },
  { after: ["healthy", "failing"], says: "still not healthy" },
  { after: ["healthy", "unknown"], says: "still not healthy" },
])("sees the fault first, and says $says when checks are $after", async ({ after, says }) => {
  const { act, runs } = await site();
  const fault = {
    isOpen: true,
    check: async () => (runs() ? after : ["failing"]).map(reading),
    isShownBy: (readings) => readings.some(({ state }) => state === "failing"),
  };
  expect([(await act({ fault })).report.reason, runs()]).toEqual([expect.stringContaining(says), "ran\n"]);
});

it("runs for an alert that still fires, which no check can show", async () => {
  const { act, runs } = await site();
  await act({ fault: { isOpen: true } });
  expect(runs()).toBe("ran\n");
});

it.each([
  { isPublic: undefined, isShown: true },
  { isPublic: true, isShown: false },
])("answers a label's claim (public: $isPublic, output shown: $isShown)", async ({ isPublic, isShown }) => {
  const { act, runs } = await site();
  const { plans, request, label, lastComment } = await thread({ proposal: PROPOSAL });
  const labelled = { plan: plans.action, approval: { ...request, for: "action" }, isPublic };
  expect([(await act(labelled)).report.outcome, runs()]).toEqual(["skipped", ""]);
  label("action");
  expect([(await act(labelled)).url, runs()]).toEqual([expect.stringContaining("#issuecomment-"), "ran\n"]);
  expect(/^12 rows flushed$/m.test(lastComment())).toBe(isShown);
});
