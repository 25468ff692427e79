import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { expect, it, onTestFinished } from "vitest";
import { startSite } from "../support/site.ts";

const refusal = (responseCode) => Object.assign(new Error("No, p@ss-word-1"), { responseCode });

async function mailed(password, { busy = false, refusals = [], to = ["ops@example.com", "db@example.com"] } = {}) {
  const mails = [];
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    onAuth: (login, _, done) =>
      login.password === "p@ss-word-1" ? done(null, { user: login.username }) : done(refusal(535)),
    onMailFrom: (_from, _session, done) => done(busy ? refusal(451) : undefined),
    onRcptTo: ({ address }, _session, done) =>
      done(address.startsWith("db@") && refusals.length > 0 ? refusal(refusals.shift()) : undefined),
    async onData(stream, { envelope }, done) {
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), raw: await text(stream) });
      done();
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const email = { url: "${{ env.SMTP_URL }}", from: "reach@example.com", to };
  const SMTP_URL = `smtp://reach:${encodeURIComponent(password)}@127.0.0.1:${server.server.address().port}`;
  const site = await startSite({ playbook: { notify: [{ email }] }, env: { SMTP_URL } });
  site.setDepth(500);
  return { ...site, mails, report: await site.patrol() };
}

it("mails a failure and its recovery in one thread", async () => {
  const { mails, setDepth, patrol } = await mailed("p@ss-word-1");
  setDepth(5);
  await patrol();
  const to = ["ops@example.com", "db@example.com"];
  expect(mails).toMatchObject([{ to, raw: expect.stringContaining("The worker is stuck.") }, { to }]);
  const [first, second] = mails.map(({ raw }) => raw.match(/^References: (.+)/m)[1]);
  expect(second).toBe(first);
});

it.each([
  ["wrong", {}, /answered 535.*Check the user and the password/],
  ["p@ss-word-1", { busy: true }, /answered 451.*kept to send later/],
])("says why a mail was not taken, and never the password", async (password, options, reason) => {
  const { mails, report } = await mailed(password, options);
  expect([mails, report.warnings.join()]).toEqual([[], expect.stringMatching(reason)]);
  expect(JSON.stringify(report)).not.toContain("ss-word-1");
});

it.each([
  [[550], [["ops@example.com"]], /answered 550 .* for db@example.com/],
  [[451, 451], [["ops@example.com"], ["db@example.com"]], /answered 451 .* for db@example.com/],
])(
  "reports %o for one of two recipients, and tries again only for one who may get it",
  async (refusals, to, reason) => {
    const { mails, report, patrol } = await mailed("p@ss-word-1", { refusals: [...refusals] });
    await patrol();
    expect([mails.map((mail) => mail.to), report.warnings.join()]).toEqual([to, expect.stringMatching(reason)]);
  },
);

it("reports a refusal for good, although another recipient is tried again and gets it", async () => {
  const to = ["ops@example.com", "db@example.com", "db@example.org"];
  const { mails, report } = await mailed("p@ss-word-1", { to, refusals: [550, 451] });
  expect(mails.map((mail) => mail.to)).toEqual([["ops@example.com"], ["db@example.org"]]);
  expect([report.reason, ...report.warnings].join()).toMatch(/answered 550 .* for db@example.com/);
});
