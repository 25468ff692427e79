import type { ChildProcess } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import {
  Client,
  type jsonSchemaValidator,
  ProtocolError,
  SdkHttpError,
  type Transport,
} from "@modelcontextprotocol/client";
import { messageOf } from "../../core/errors.ts";
import { ConnectionError } from "../../core/http.ts";
import { oneLine } from "../../core/report/inert.ts";
import { webAddress } from "../../core/report/web-address.ts";
import type { RunContext } from "../../core/run/context.ts";
import { guard } from "../../playbook/guard/guard.ts";
import type { Command, Playbook } from "../../playbook/playbook.ts";
import { fillTemplate } from "../../playbook/template.ts";
import { type Launched, launchRead, NOTHING_RAN } from "../launch.ts";
import { findProgram } from "../programs.ts";
import { FLOODED, httpTransport, processTransport } from "./transports.ts";

type Failure = Pick<Launched, "status" | "reason">;
type Ending<T> = { value: T } | { failure: Launched };
type Work<T> = (client: Client, options: { timeout: number }) => Promise<T>;

/** A result's schema is the server's own, and matching its patterns could stall us. Results are only ever read as text. */
const ACCEPT_ANY: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

/**
 * Connects, does one piece of work and ends the server, so that one that hangs, dies or floods costs nothing else.
 *
 * The older handshake comes first, because an older server may die or fall silent when it is asked for its versions. A
 * server that speaks only a newer protocol refuses that handshake at once, and is then asked.
 */
export async function withServer<T>(
  context: RunContext,
  playbook: Playbook,
  command: Command,
  work: Work<T>,
): Promise<Ending<T>> {
  const exchange = { context, playbook, command, work, deadline: performance.now() + command.timeout };
  const first = await exchangeWith(exchange, "legacy");
  return "failure" in first && first.wasHandshakeRefused ? exchangeWith(exchange, "auto") : first;
}

interface Exchange<T> extends Omit<Opening, "fail"> {
  work: Work<T>;
  deadline: number;
}

async function exchangeWith<T>(
  { context, playbook, command, work, deadline }: Exchange<T>,
  mode: "legacy" | "auto",
): Promise<Ending<T> & { wasHandshakeRefused?: boolean }> {
  const stop = new AbortController();
  const signal = AbortSignal.any([context.signal, stop.signal]);
  let fail = (_: Failure) => {};
  const failed = new Promise<Failure>((settle) => {
    fail = settle;
  });
  const late = { status: "timed_out", reason: `It was stopped after ${command.timeout / 1000} s.` } as const;
  const timer = setTimeout(fail, Math.max(0, deadline - performance.now()), late);
  signal.addEventListener("abort", () =>
    fail({ status: "failed", reason: "It had not answered when the run stopped." }),
  );

  const client = new Client(
    { name: "agent-reach", version: "1" },
    { jsonSchemaValidator: ACCEPT_ANY, logger: {}, versionNegotiation: { mode } },
  );
  let wasHandshakeRefused = false;
  async function talk() {
    const open = command.mcp?.url === undefined ? overStdio : overHttp;
    const transport = await open({ context: { ...context, signal }, playbook, command, fail });
    const options = { timeout: 2 * command.timeout };
    await client.connect(transport, options).catch((error) => {
      wasHandshakeRefused =
        error instanceof ProtocolError || (error instanceof SdkHttpError && [400, 404].includes(error.status));
      throw error;
    });
    const value = await work(client, options);
    // A server over HTTP would otherwise keep a session for each call.
    if ("terminateSession" in transport) await (transport.terminateSession as () => Promise<void>)().catch(() => {});
    return { value };
  }
  const broken = (error: unknown): Failure => ({
    status: "failed",
    reason: oneLine(context.redact(wordsFor(error)), 400),
  });
  const ending = await Promise.race([talk().catch(broken), failed]);
  clearTimeout(timer);
  stop.abort();
  await client.close().catch(() => {});
  return "value" in ending ? ending : { failure: { ...NOTHING_RAN, exitCode: null, ...ending }, wasHandshakeRefused };
}

function wordsFor(error: unknown): string {
  if (error instanceof ConnectionError) return `The server gave no answer (${error.message}).`;
  if (!(error instanceof SdkHttpError)) return messageOf(error);
  const advice = [401, 403].includes(error.status)
    ? "Check its headers."
    : "Check that its url is for streamable HTTP.";
  return `The server answered with status ${error.status}. ${error.status < 500 ? advice : error.message}`;
}

interface Opening {
  context: RunContext;
  playbook: Playbook;
  command: Command;
  fail(failure: Failure): void;
}

async function overStdio({ context, playbook, command, fail }: Opening): Promise<Transport> {
  const ruling = await guard({ ...command, params: {} }, {}, context);
  if (ruling.kind === "refused") throw new Error(ruling.reason);
  const allowed = { ...ruling, paths: packagesOf(ruling.argv, context) };
  const child = await new Promise<ChildProcess>((attach, reject) => {
    launchRead(context, playbook, command, allowed, attach).then(({ status, reason, exitCode, stderr }) => {
      const lastWords = oneLine(stderr.trim().split("\n").slice(-5).join(" "), 400);
      const ended = `The server ended with exit code ${exitCode} before it answered. ${lastWords}`.trim();
      fail({ status: status === "ok" ? "failed" : status, reason: reason ?? ended });
    }, reject);
  });
  return processTransport(child, () => fail({ status: "failed", reason: FLOODED }));
}

async function overHttp({ context, command, fail }: Opening): Promise<Transport> {
  function filled(template = ""): string {
    const result = fillTemplate(template, context);
    if ("missing" in result) throw new Error(result.missing);
    return result.text;
  }
  const url = webAddress(filled(command.mcp?.url));
  if (!url) throw new Error("Its url must be an http:// or https:// address with no password.");
  const headers = Object.entries(command.mcp?.headers ?? {}).map(([name, value]) => [name, filled(value)]);
  const onFlood = () => fail({ status: "failed", reason: FLOODED });
  return httpTransport(new URL(url), Object.fromEntries(headers), context.signal, onFlood);
}

/** Many servers are npm packages, which need the packages beside them. */
function packagesOf([program = "", ...args]: string[], context: RunContext): string[] {
  const files = [findProgram(program, context) ?? [], args.map((argument) => resolve(context.cwd, argument))].flat();
  const paths = files.filter(existsSync).flatMap((file) => [file, realpathSync(file)]);
  return paths.flatMap((path) => path.match(/^.*?\/node_modules(?=\/)/)?.[0] ?? []);
}
