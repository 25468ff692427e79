import { createHash } from "node:crypto";
import { unescape as percentDecoded } from "node:querystring";
import * as z from "zod";
import { composeMessage, plainText } from "../message.ts";
import { type Attempt, type Delivery, type Failure, type Notices, type Sink, When } from "../sink.ts";

const Settings = z.strictObject({
  url: z.string().describe("The mail server: smtp://user:password@host:587, or smtps://"),
  from: z.string(),
  to: z.union([z.string().transform((address) => [address]), z.array(z.string()).min(1)]),
  when: When,
});
type Settings = z.infer<typeof Settings>;

/** Only codes are kept, because a server's words may repeat the login. */
const SmtpError = z.object({ code: z.string().default("no connection"), responseCode: z.number().optional() });
const Refusal = SmtpError.extend({ recipient: z.string() });
type Refusal = z.infer<typeof Refusal>;
/** Nodemailer lists the recipients that were refused in its result, or in its error when that is all of them. */
const Refusals = z.object({ rejectedErrors: z.array(Refusal) });

const ADVICE: Record<string, string> = {
  EAUTH: " Check the user and the password in the sink's url.",
  EENVELOPE: " Check the sink's from and to.",
  ETLS: " A password is sent only over TLS: use smtps://, or a port that offers STARTTLS.",
};

export const email = {
  name: "The mail server",
  schema: Settings,
  scheme: "smtp",
  batch: "digest",
  send,
} satisfies Sink<Settings>;

/** A server accepts or refuses each recipient by itself, so each is sent the notices that it has not had yet. */
async function send(settings: Settings, notices: Notices, attempt: Attempt): Promise<Delivery> {
  const recipients = await recipientsOf(settings);
  if (recipients.length === 0) return { status: "rejected", reason: "The sink's to holds no address." };
  const refusals: Refusal[] = [];
  const mails = mailsOwed(recipients, notices, attempt.settled);
  for (const { to, owed } of mails) refusals.push(...(await mail(settings, to, owed, attempt)));
  if (refusals.length === 0) return { status: "delivered" };

  // While the server takes mail for nobody, the fault may be ours to mend. Otherwise a 5xx is about that address.
  const isServing = refusals.length < recipients.length;
  const waiting = refusals.filter((refusal) => !(isServing && isPermanent(refusal) && refusal.code === "EENVELOPE"));
  const tried = mails.flatMap(({ to }) => to);
  const settled = tried.filter((one) => !waiting.some(({ recipient }) => recipient === one)).map(digestOf);
  const isLostForSome = waiting.length < refusals.length;
  const status: Failure["status"] = isLostForSome || refusals.every(isPermanent) ? "rejected" : "retry";
  return { status, reason: reasonOf(refusals, isServing), settled, isLostForSome, isFinal: waiting.length === 0 };
}

/** As they are given to the server. An entry may be a list, or have a name in it. */
async function recipientsOf({ to }: Settings): Promise<string[]> {
  const { default: MailComposer } = await import("nodemailer/lib/mail-composer/index.js");
  return new MailComposer({ to }).compile().getEnvelope().to;
}

/** Recipients who are owed the same notices share a mail. */
function mailsOwed(recipients: string[], notices: Notices, settled: string[][] = []) {
  const mails = new Map<string, { to: string[]; owed: Notices }>();
  for (const recipient of recipients) {
    const digest = digestOf(recipient);
    const [first, ...later] = notices.filter((_, index) => !settled[index]?.includes(digest));
    if (!first) continue;
    const key = [first, ...later].map(({ id }) => id).join();
    mails.set(key, { to: [...(mails.get(key)?.to ?? []), recipient], owed: [first, ...later] });
  }
  return [...mails.values()];
}

/** One mail, as plain text. Gives a refusal for each recipient who did not get it. */
async function mail({ url, from, to }: Settings, recipients: string[], notices: Notices, { timeoutMs }: Attempt) {
  const transport = await connect(new URL(url), timeoutMs);
  const message = composeMessage(notices);
  const [{ id, page, incident: key }] = notices;
  const incident = page?.key ?? key;
  try {
    const result = await transport.sendMail({
      from,
      to,
      envelope: { from, to: recipients },
      subject: message.headline,
      text: plainText(message),
      messageId: `<${id}@agent-reach>`,
      references: incident && `<${incident.replace(/[^\w-]/g, "")}@agent-reach>`,
      headers: { "Auto-Submitted": "auto-generated" },
    });
    return Refusals.safeParse(result).data?.rejectedErrors ?? [];
  } catch (error) {
    const forAll = SmtpError.safeParse(error).data ?? SmtpError.parse({});
    return Refusals.safeParse(error).data?.rejectedErrors ?? recipients.map((recipient) => ({ ...forAll, recipient }));
  } finally {
    transport.close();
  }
}

async function connect(url: URL, timeoutMs: number) {
  const { createTransport } = await import("nodemailer");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const isLocal = /^(localhost|127(\.\d+){3}|::1)$/.test(host);
  return createTransport({
    host,
    port: Number(url.port) || undefined,
    secure: url.protocol === "smtps:",
    auth: url.username ? { user: percentDecoded(url.username), pass: percentDecoded(url.password) } : undefined,
    requireTLS: url.username !== "" && !isLocal,
    // A relay on this machine seldom has a certificate for its loopback address.
    ignoreTLS: isLocal,
    dnsTimeout: timeoutMs,
    connectionTimeout: timeoutMs,
    greetingTimeout: timeoutMs,
    socketTimeout: timeoutMs,
  });
}

function isPermanent({ responseCode = 0 }: Refusal): boolean {
  return responseCode >= 500;
}

function reasonOf(refusals: Refusal[], namesRecipients: boolean): string {
  const answers = refusals.map(({ code, responseCode, recipient }) => {
    const answer = responseCode ? `answered ${responseCode} (${code})` : `did not take it (${code})`;
    return namesRecipients ? `${answer} for ${recipient}` : answer;
  });
  const advice = refusals.filter((one) => isPermanent(one) || one.code !== "EENVELOPE").map(({ code }) => ADVICE[code]);
  return `The mail server ${[...new Set(answers)].join(", and ")}.${[...new Set(advice)].join("")}`;
}

/** No address is stored. */
function digestOf(recipient: string): string {
  return createHash("sha256").update(recipient).digest("hex").slice(0, 8);
}
