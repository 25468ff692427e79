import { createHmac, timingSafeEqual } from "node:crypto";
import type { Playbook } from "../../playbook/playbook.ts";
import { fillTemplate } from "../../playbook/template.ts";

/** Nothing limits how fast a credential may be guessed, so it must be too long for that. */
const MIN_CREDENTIAL_CHARS = 16;

export interface SignedApproval {
  planId: string;
  signature: string;
}

/** Shows that a credential was given for one plan. It can wait in the queue, since it approves no other. */
export function signPlan(credential: string, planId: string): string {
  return createHmac("sha256", credential.trim()).update(planId).digest("hex");
}

/** The approver who signed the plan, or why there is none. */
export function findApprover(
  playbook: Playbook,
  env: NodeJS.ProcessEnv,
  { planId, signature }: SignedApproval,
): { name: string } | { refusal: string } {
  if (playbook.approvers.length === 0) return { refusal: `The playbook ${playbook.name} names no approvers.` };
  const given = Buffer.from(signature);
  const signer = approversIn(playbook, env).find(({ credential }) => {
    const expected = Buffer.from(signPlan(credential, planId));
    return expected.length === given.length && timingSafeEqual(expected, given);
  });
  if (!signer) return { refusal: `That is not the credential of an approver of ${playbook.name}.` };
  return signer.fault ? { refusal: signer.fault } : { name: signer.name };
}

/** Those whose credentials are set here. One with a `fault` cannot approve. */
export function approversIn({ approvers }: Playbook, env: NodeJS.ProcessEnv) {
  const all = approvers.flatMap(({ name, token }) => {
    const filled = fillTemplate(token, { env });
    const credential = "text" in filled ? filled.text.trim() : "";
    return credential ? [{ name, credential }] : [];
  });
  function faultOf(credential: string): string | undefined {
    if (all.filter((other) => other.credential === credential).length > 1)
      return "Two approvers share that credential. Give each one of their own.";
    if (credential === env.AGENT_REACH_TOKEN?.trim())
      return "The server's token cannot approve. Give each approver a credential of their own.";
    if (credential === env.AGENT_REACH_PING_TOKEN?.trim())
      return "The token for pings cannot approve. Give each approver a credential of their own.";
    const isShort = credential.length < MIN_CREDENTIAL_CHARS;
    return isShort ? `An approver's credential needs at least ${MIN_CREDENTIAL_CHARS} characters.` : undefined;
  }
  return all.map((approver) => ({ ...approver, fault: faultOf(approver.credential) }));
}
