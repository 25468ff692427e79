import { once } from "node:events";
import { type Command, InvalidArgumentError, Option } from "commander";
import { commandLine } from "../../../core/report/phrases.ts";
import { catchSignals, interruption } from "../../../core/run/interruption.ts";
import type { ServeOptions, Server } from "../../server/serve.ts";
import { positiveInteger, withExamples } from "../options.ts";

/** Longer than the runner takes to drain, and shorter than the systemd unit waits. */
const STOP_DEADLINE_MS = 35_000;

type Flags = Omit<ServeOptions, "env" | "cwd" | "withoutModel"> & { model: boolean };

export function defineServe(program: Command): void {
  const levels = ["debug", "info", "warn", "error"];
  const command = program
    .command("serve")
    .description("Run playbooks' schedules, take alert webhooks, and serve the API, run pages and metrics")
    .argument("[playbooks...]", "files, folders or built-in names (default: .github/agent-reach)")
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--port <number>", "0 takes any free port", portNumber, 8080)
    .option("--public-url <url>", "where people reach this server, for links in messages", origin)
    .option("--concurrency <number>", "runs at once in this process", positiveInteger, 8)
    .option("--max-queued <number>", "waiting jobs at which new work gets 503", positiveInteger, 10_000)
    .addOption(new Option("--log-level <level>", "of the JSON lines on stderr").choices(levels).default("info"))
    .option("--no-model", "ask no model; report the evidence alone")
    .action(serveUntilStopped);
  withExamples(command, "serve linux-host", "serve /etc/agent-reach/playbooks --host 0.0.0.0 --port 8080");
}

async function serveUntilStopped(playbooks: string[], { model, ...flags }: Flags): Promise<void> {
  const { serve } = await import("../../server/serve.ts");
  const withoutModel = model ? undefined : "the model was switched off with --no-model";
  const stopped = stopSignal();
  const server = await serve(playbooks, { ...flags, withoutModel, env: process.env, cwd: process.cwd() });
  process.stdout.write(`Listening on ${server.url}\n${howToLogIn(server)}\n`);
  await stopped;
  await server.stop();
}

/** The token itself is not printed, since a service's output goes to a log that others read. */
function howToLogIn({ tokenFile }: Server): string {
  const where = tokenFile
    ? `To read the token, run: ${commandLine(["cat", tokenFile])}`
    : "The token is AGENT_REACH_TOKEN.";
  return [
    where,
    "In a browser, log in with your own name, and the token as the password.",
    'From a program, send "Authorization: Bearer <token>".',
  ].join("\n");
}

/** What a killed server was running is taken up after a restart. SIGHUP is left alone, since it means "reload". */
function stopSignal(): Promise<unknown> {
  const signal = interruption({ signals: ["SIGTERM", "SIGINT"], deadlineMs: STOP_DEADLINE_MS });
  catchSignals();
  return once(signal, "abort");
}

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

function origin(text: string): URL {
  if (/^https?:\/\/[^/?#@]+\/?$/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InvalidArgumentError("Give an address with no path, such as https://reach.example.com.");
}
