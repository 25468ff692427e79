import { expect, it } from "vitest";
import { planAction } from "../../../src/core/plan.ts";
import { approversIn, signPlan } from "../../../src/flows/approval/approvers.ts";
import { authorise } from "../../../src/flows/approval/authorise.ts";
import { PROPOSAL } from "./thread.ts";

const [DAY, NIGHT] = ["d".repeat(16), "n".repeat(16)];
const APPROVERS = [
  { name: "day shift", token: "${{ env.DAY }}" },
  { name: "night shift", token: "${{ env.NIGHT }}" },
];

function approve({ credential = NIGHT, env, approvers = APPROVERS, plan = planAction(PROPOSAL, "runner"), ...more }) {
  const planId = more.planId ?? plan?.id ?? "gone";
  const signature = signPlan(credential, more.signedFor ?? planId);
  const playbook = { name: "web", approvers };
  return authorise(plan, { via: "approver", playbook, env: { DAY, NIGHT, ...env }, planId, signature, ...more });
}

it.each([
  { name: "their credential" },
  { name: "a credential that was pasted with spaces", credential: ` ${NIGHT}\n` },
  { name: "a variable that ends in a line break", env: { NIGHT: `${NIGHT}\n` } },
  { name: "a colleague whose variable is not set", env: { DAY: undefined, AGENT_REACH_TOKEN: "t".repeat(16) } },
])("grants an approver with $name", async (options) => {
  expect(await approve(options)).toMatchObject({ kind: "granted", by: "night shift" });
});

it.each([
  { name: "a wrong credential", credential: "x".repeat(16), says: "not the credential" },
  { name: "a signature of another length", signature: "abc", says: "not the credential" },
  { name: "a signature for another plan", signedFor: "other", says: "not the credential" },
  {
    name: "an empty credential, with no variable",
    credential: "",
    env: { DAY: undefined },
    says: "not the credential",
  },
  { name: "an empty credential, with a blank variable", credential: "", env: { DAY: " " }, says: "not the credential" },
  { name: "a playbook with no approvers", approvers: [], says: "names no approvers" },
  { name: "a credential that two share", env: { DAY: NIGHT }, says: "share that credential" },
  { name: "the server's token", env: { AGENT_REACH_TOKEN: `${NIGHT}\n` }, says: "server's token cannot approve" },
  { name: "the token for pings", env: { AGENT_REACH_PING_TOKEN: `${NIGHT}\n` }, says: "pings cannot approve" },
  { name: "a short credential", credential: "n".repeat(15), env: { NIGHT: "n".repeat(15) }, says: "at least 16" },
  { name: "an expired plan", plan: planAction(PROPOSAL, "runner", Date.now() - 3_600_001), says: "has expired" },
  { name: "a plan that was replaced", planId: "earlier", says: "has been replaced" },
  { name: "no plan", plan: null, says: "No plan is waiting" },
  { name: "a plan that is no action", plan: { kind: "rerun", id: "1" }, says: "No plan is waiting" },
  { name: "an objection of the caller's", check: async () => "It is gone.", says: "It is gone" },
  { name: "a check that throws", check: () => Promise.reject(new Error("No route")), says: "not be checked: No route" },
])("refuses $name", async ({ says, ...options }) => {
  expect(await approve(options)).toEqual({ kind: "refused", reason: expect.stringContaining(says) });
});

it("gives no credential to an approver whose variable is not set", () => {
  expect(approversIn({ approvers: APPROVERS }, { NIGHT })).toEqual([{ name: "night shift", credential: NIGHT }]);
});

it.each([
  { typed: "yes", kind: "granted" },
  { typed: " YES\r", kind: "granted" },
  { typed: "y", kind: "refused" },
  { typed: "", kind: "refused" },
  { typed: "yes", planId: "earlier", kind: "refused" },
  { typed: "yes", planned: 0, kind: "refused" },
])("takes a typed $typed as $kind (plan: $planId, made: $planned)", async ({ kind, planned, ...request }) => {
  const plan = planAction(PROPOSAL, "terminal", planned);
  const decision = await authorise(plan, { via: "terminal", ...request });
  expect(decision).toMatchObject(kind === "granted" ? { kind, by: "a typed yes" } : { kind });
});
