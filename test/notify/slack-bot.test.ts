import { expect, it } from "vitest";
import { startEstate, watching } from "../support/outage.ts";
import { startServe } from "../support/serve.ts";
import { moveClock, soon } from "../support/site.ts";
import { startSlack } from "../support/slack.ts";

async function startWithSlack(env = {}) {
  const slack = await startSlack();
  const playbooks = { db: watching("db"), shop: { ...watching("shop"), depends_on: ["db"] }, disk: watching("disk") };
  const estate = await startEstate(playbooks, { env: { ...slack.env, ...env }, notify: [slack.sink] });
  return { ...slack, ...estate };
}

it("keeps one message for an outage, which comes to lead with the cause, and puts the news in its thread", async () => {
  const { fail, mend, patrol, inChannel, repliesTo, shownIn, buttonsOf } = await startWithSlack();
  for (const name of ["db", "shop", "disk"]) fail(name, `<!channel> ${"数据库".repeat(2000)}`);
  await patrol("shop", "db", "disk");
  const [outage, disk, ...others] = inChannel();
  expect(others).toEqual([]);
  expect(shownIn(outage)).toMatch(/^\*🔴 Failing: db on box.*\*Affected\*\n• shop on box/s);
  expect(shownIn(outage)).not.toContain("<!channel>");
  expect(shownIn(disk)).toContain("*Also failing now*\n• db on box");
  expect(buttonsOf(outage)).toEqual(["Acknowledge", "Snooze 1 hour"]);

  mend("db", "shop");
  await patrol("db", "shop");
  expect(shownIn(outage)).toMatch(/^\*✅ Recovered: db up on box, after \d+ s/);
  expect(buttonsOf(outage)).toEqual([]);
  const headlines = repliesTo(outage).map(({ text }) => text.match(/\w[\w ]+: \w+/)[0]);
  expect(headlines).toEqual([
    "Likely cause: db",
    expect.stringMatching(/^Recovered/),
    expect.stringMatching(/^Recovered/),
  ]);
  fail("db");
  await patrol("db");
  expect(inChannel()).toHaveLength(3);
});

it("names a survivor in the thread, and not in a recovered message that would go on saying so", async () => {
  const { fail, mend, patrol, inChannel, repliesTo, shownIn } = await startWithSlack();
  for (const name of ["db", "shop"]) fail(name);
  await patrol("db", "shop");
  mend("db");
  await patrol("db", "shop", "shop");
  mend("shop");
  await patrol("shop");
  expect(inChannel().map(shownIn).join()).not.toContain("Not yet seen");
  expect(shownIn(repliesTo(inChannel()[0]).at(-1))).toContain("*Not yet seen to recover*\n• shop on box");
});

it("shows a reminder in the channel too, and posts anew a message that someone has deleted", async () => {
  const { fail, patrol, messages, inChannel, shownIn } = await startWithSlack();
  fail("db");
  await patrol("db");
  messages.length = 0;
  moveClock(2 * 3_600_000);
  await patrol("db");
  expect(messages[0]).toMatchObject({ reply_broadcast: "true", text: expect.stringContaining("Still failing") });
  expect(inChannel().map(shownIn)).toEqual([expect.stringContaining("Failing: db on box")]);
});

it("tries again what Slack did not take, and posts nothing twice", async () => {
  const { fail, mend, patrol, faults, messages, shownIn } = await startWithSlack();
  const limited = { method: "chat.update", status: 429, headers: { "retry-after": "1" } };
  faults.push({ method: "chat.postMessage", status: 503 }, limited);
  fail("db");
  await patrol("db", "db");
  mend("db");
  await patrol("db", "db");
  expect(faults).toEqual([]);
  expect(messages.map(shownIn)).toEqual([expect.stringContaining("Recovered"), expect.stringContaining("Recovered")]);
});

it.each([
  [{ ok: false, error: "not_in_channel" }, "Slack answered not_in_channel. Invite the app to the channel."],
  ["<html>Sign in to the proxy</html>", "The reply is not one of Slack's."],
])("does not take %j for a delivery", async (body, reason) => {
  const { fail, patrol, faults } = await startWithSlack();
  faults.push(...Array(5).fill({ method: "chat.postMessage", body }));
  fail("db");
  expect((await patrol("db")).warnings.join()).toContain(reason);
});

it("the bundle records who pressed a button, across a failed and a renewed connection, and ignores outsiders", async () => {
  const site = await startWithSlack();
  const { fail, patrol, cwd, env, inChannel, shownIn, buttonsOf, press, sockets, calls } = site;
  fail("db");
  await patrol("db");
  site.faults.push({ method: "apps.connections.open", status: 503 });
  const server = await startServe(["db.yml"], { cwd, env });
  await soon(() => expect(sockets.size).toBe(1));
  const [message] = inChannel();
  press(message, "Acknowledge", { username: "guest", team_id: "T2" });
  press(message, "Acknowledge", { username: "mistaken", ts: "1.000000" });
  await soon(() => expect(site.acknowledged).toHaveLength(2));
  press(message, "Acknowledge");
  await soon(() => expect(shownIn(message)).toContain("Acknowledged by on-call (Slack U1)"));
  expect(buttonsOf(message)).toEqual(["Snooze 1 hour"]);

  const [first] = sockets;
  site.send({ type: "disconnect", reason: "refresh_requested" });
  await soon(() => expect(sockets.size === 1 && !sockets.has(first)).toBe(true));
  press(message, "Snooze 1 hour", { id: "U2", username: "second" });
  await soon(() => expect(shownIn(message)).toContain("Snoozed until"));
  expect(site.repliesTo(message).map(shownIn).join()).toContain("second (Slack U2) has snoozed it");
  expect(calls.filter((method) => method === "apps.connections.open")).toHaveLength(3);
  expect(JSON.stringify(server.logs())).toContain("Slack's buttons are not being heard. Slack answered 503.");
  expect((await server.stop()).exitCode).toBe(0);
});

it("posts with no app-level token, and says that the buttons will do nothing", async () => {
  const { fail, start, inChannel } = await startWithSlack({ SLACK_APP_TOKEN: "" });
  const { runner, problems, idle } = await start();
  fail("db");
  await runner.submit({ playbook: "db" });
  await idle();
  expect(inChannel()).toHaveLength(1);
  expect(problems).toEqual([expect.stringContaining("Set SLACK_APP_TOKEN")]);
});
