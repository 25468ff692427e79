import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expect, it } from "vitest";
import { newTokenDelay } from "../../src/github/app-token.ts";
import { unlessMissing } from "../../src/github/client.ts";
import { signIn } from "../../src/github/credentials.ts";
import { startGitHub } from "../support/github/index.ts";
import { scratch } from "../support/scratch.ts";

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

async function start() {
  const github = await startGitHub({ app: { publicKey } });
  const key = join(scratch({ "app.pem": privateKey.export({ type: "pkcs8", format: "pem" }) }), "app.pem");
  const env = { GITHUB_API_URL: github.env.GITHUB_API_URL, AGENT_REACH_APP_ID: "1", AGENT_REACH_APP_KEY_FILE: key };
  const openIssue = async () =>
    (await signIn(env, "acme/app")).request("POST /repos/{owner}/{repo}/issues", { title: "Red" });
  return { github, openIssue };
}

it.each([
  ["the new token is refused twice", 401, { on: "POST /issues", times: 2 }],
  ["making the token gets a 502", 502, { on: "POST /access_tokens" }],
  ["making the token is cut off", "reset", { on: "POST /access_tokens" }],
  ["finding the installation gets a 502", 502, { on: "GET /installation" }],
])("an App writes once when %s", async (_, fault, where) => {
  const { github, openIssue } = await start();
  const rule = github.fail(fault, where);
  await openIssue();
  expect([rule.hits, github.issues.length]).toEqual([rule.times, 1]);
});

it.each([
  [502, /could not sign in to acme\/app.*GitHub is not answering/],
  [404, /could not sign in to acme\/app.*Check that it is installed/],
])("says why when making a token keeps getting %i", async (status, message) => {
  const { github, openIssue } = await start();
  github.fail(status, { on: "POST /access_tokens", times: 9 });
  await expect(unlessMissing(openIssue())).rejects.toThrow(message);
});

it.each([
  { status: 401, ageMs: 1000, waits: true },
  { status: 401, ageMs: 6000, waits: false },
  { status: 401, ageMs: undefined, waits: false },
  { status: 403, ageMs: 1000, waits: false },
])("after $status with a token made $ageMs ms ago, waits: $waits", ({ status, ageMs, waits }) => {
  const createdAt = ageMs && new Date(Date.now() - ageMs).toISOString();
  expect(newTokenDelay({ status }, createdAt) !== undefined).toBe(waits);
});
