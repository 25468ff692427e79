import { createHmac } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { send } from "../../src/notify/send.ts";
import { startReceiver } from "../support/receiver.ts";

const NOW = 1_700_000_000_000;

function notice(text = "The disk is full.", findings = 1) {
  const evidence = [{ source: text, line: 2, endLine: 2, text }];
  const finding = { subject: `${text}!`, summary: text, explainedBy: "model", nextSteps: [text], evidence };
  const report = {
    title: text,
    findings: Array(findings).fill(finding),
    checks: [{ name: "disk", state: "failing", reason: text }],
    proposals: [],
    warnings: [text],
    usage: { modelCalls: 0, inputTokens: 0, outputTokens: 0 },
    durationMs: 100,
  };
  return { id: "n1", event: "opened", playbook: "host", report, issueUrl: "https://github.com/acme/ops/issues/1" };
}

async function sent(kind, { reply, secret, text, ...options } = {}) {
  const { url, requests } = await startReceiver(reply);
  const delivery = await send({ kind, url: `${url}?key=1`, secret }, [notice(text)], { env: {}, now: NOW, ...options });
  return { delivery, ...requests[0] };
}

describe("signing", () => {
  const secret = "test-secret";

  it("puts Feishu's in the body", async () => {
    const { body } = await sent("feishu", { secret });
    expect(body).toMatchObject({ timestamp: "1700000000", sign: "mbm4Y4oluIPQ00qlBIhX8vAZ0EKv3nw0LuTb91jPL84=" });
  });

  it("adds DingTalk's to the query, encoded once", async () => {
    const { query } = await sent("dingtalk", { secret });
    expect(query).toEqual({ key: "1", timestamp: `${NOW}`, sign: "BYMqUCZnSqbfPf1GCfZftO7Rg2g6P+Rp3/4+bLNtSGA=" });
  });

  it("signs a webhook's time and body", async () => {
    const { headers, raw, body } = await sent("webhook", { secret });
    const signed = `${headers["x-agent-reach-timestamp"]}.${raw}`;
    expect(headers["x-agent-reach-signature"]).toBe(
      `sha256=${createHmac("sha256", secret).update(signed).digest("hex")}`,
    );
    expect(body).toMatchObject({ version: 1, id: "n1", event: "opened", report: { title: "The disk is full." } });
  });
});

it.each([
  ["slack", { body: "ok" }, { status: "delivered" }],
  ["slack", { status: 429, headers: { "retry-after": "7" } }, { status: "retry", afterMs: 7000 }],
  ["slack", { body: "<!doctype html><title>Sign in</title>" }, { status: "retry", reason: /web page/ }],
  ["pagerduty", { body: "<html>Sign in</html>" }, { status: "retry", reason: /web page/ }],
  ["slack", { status: 503 }, { status: "retry" }],
  ["slack", { status: 410, body: "channel_is_archived" }, { status: "rejected", reason: /channel_is_archived/ }],
  ["webhook", { status: 302, headers: { location: "/other" } }, { status: "rejected", reason: /Redirects/ }],
  ["webhook", { status: 404, body: "Cannot POST /hook/credential" }, { status: "rejected", reason: /404/ }],
  ["feishu", {}, { status: "delivered" }],
  ["feishu", { body: '{"code":19021}' }, { status: "rejected", reason: /signature/ }],
  ["feishu", { body: '{"code":11232}' }, { status: "retry", afterMs: 60_000 }],
  ["feishu", { body: "<html>Sign in</html>" }, { status: "retry", reason: /proxy/ }],
  ["dingtalk", { body: '{"errcode":130101}' }, { status: "retry", afterMs: 600_000 }],
  ["dingtalk", { body: '{"errcode":410100,"errmsg":"发送速度太快而限流"}' }, { status: "retry", afterMs: 600_000 }],
  ["feishu", { body: '{"code":9499,"msg":"too many request"}' }, { status: "retry", afterMs: 60_000 }],
  ["feishu", { status: 400, body: '{"code":9499,"msg":"Bad Request"}' }, { status: "rejected", reason: /Bad Request/ }],
  ["feishu", { status: 400, body: '{"code":19001,"msg":"no hook credential"}' }, { reason: /19001.*no hook \*\*\*/ }],
  [
    "dingtalk",
    { body: '{"errcode":400102,"errmsg":"机器人已停用"}' },
    { status: "rejected", reason: /400102.*已停用/ },
  ],
  ["dingtalk", { body: '{"errcode":310000}' }, { status: "rejected", reason: /secret/ }],
])("%s answering %j", async (kind, reply, { reason, ...expected }) => {
  const { delivery } = await sent(kind, { reply });
  expect(delivery).toMatchObject(expected);
  if (reason) expect(delivery.reason).toMatch(reason);
  expect(JSON.stringify(delivery)).not.toContain("credential");
});

it("keeps a message for a sink that does not answer", async () => {
  const { delivery } = await sent("slack", { reply: { hang: true }, timeoutMs: 50 });
  expect(delivery).toEqual({ status: "retry", reason: "Slack did not answer (timed out)." });
});

it.each([
  [{}, /HOOK is not set/],
  [{ HOOK: "hooks.example.com/credential" }, /not an http or https address. Check HOOK/],
])("names the variable at fault in %j", async (env, reason) => {
  const delivery = await send({ kind: "slack", url: "${{ env.HOOK }}" }, [notice()], { env });
  expect(delivery).toEqual({ status: "retry", reason: expect.stringMatching(reason) });
});

it("turns a login in the URL into a header", async () => {
  const { url, requests } = await startReceiver();
  await send({ kind: "webhook", url: url.replace("//", "//me:p%40ss@") }, [notice()], { env: {} });
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
});

describe("untrusted text", () => {
  const text = '<!channel> @everyone <https://evil.example|bank> <at user_id="all"></at> ```';

  it.each([
    ["slack", /<!channel|@everyone|<https:\/\/evil|<at/],
    ["feishu", /<at/],
  ])("mentions nobody in %s", async (kind, active) => {
    const { raw } = await sent(kind, { text });
    expect(raw).toContain("evil.example");
    expect(raw).not.toMatch(active);
  });

  it("mentions nobody in the text that a chat server takes from a webhook", async () => {
    expect((await sent("webhook", { text })).body.text).not.toMatch(/<!channel|@everyone/);
  });

  it("stays within each service's limits and keeps the link", async () => {
    const { url, requests } = await startReceiver();
    const piece = fc.constantFrom("&", "<", "磁", "😀", "\n", "`", '"', "\\", "@here", "a");
    const long = fc.tuple(fc.string({ unit: piece, minLength: 1, maxLength: 5 }), fc.integer({ min: 1, max: 1500 }));
    await fc.assert(
      fc.asyncProperty(long, async ([unit, times]) => {
        async function bodyFor(kind) {
          await send({ kind, url, secret: "s" }, [notice(unit.repeat(times), 5)], { env: {} });
          return requests.at(-1).raw;
        }
        for (const body of [await bodyFor("feishu"), await bodyFor("dingtalk")]) {
          expect(Buffer.byteLength(body)).toBeLessThanOrEqual(20_000);
          expect(body).toContain("/issues/1");
        }
        const slack = await bodyFor("slack");
        expect(slack.length).toBeLessThan(11_000);
        expect(slack).toContain("/issues/1");
        const sections = JSON.parse(slack).blocks.flatMap((block) => block.text?.text ?? []);
        for (const section of sections) {
          expect(section.length).toBeLessThanOrEqual(3000);
          expect(section).not.toMatch(/&(?!amp;|lt;|gt;)|\p{Surrogate}/u);
          expect([0, 2]).toContain(section.match(/```/g)?.length ?? 0);
        }
      }),
      { numRuns: 40 },
    );
  });
});
