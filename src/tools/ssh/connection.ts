import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { absolutePath, homeOf } from "../../core/places.ts";
import { oneLine } from "../../core/report/inert.ts";
import type { RunContext } from "../../core/run/context.ts";
import { catchSignals } from "../../core/run/interruption.ts";
import type { SshHost } from "../../playbook/playbook.ts";
import { SSH_DESTINATION } from "../../playbook/targets.ts";
import { fillTemplate } from "../../playbook/template.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "../process.ts";
import { findProgram, searchPath } from "../programs.ts";

const CONNECT_MS = 20_000;
const IDLE_MS = 30_000;
/** Long enough that one patrol's commands do not each wait for a host that is down. */
const REMEMBER_FAILURE_MS = 5000;
/** sshd allows ten sessions on a connection by default, and the one that holds it open is among them. */
const MAX_SESSIONS = 8;

const START = "agent-reach-start";

/** These come before any configuration file, and so win over it. */
const OPTIONS = [
  ...["BatchMode=yes", "StrictHostKeyChecking=yes", "ConnectTimeout=10", "ServerAliveInterval=10", "LogLevel=ERROR"],
  ...["ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "RequestTTY=no", "RemoteCommand=none"],
  "ControlPersist=no",
].flatMap((option) => ["-o", option]);

interface Connection {
  socket: string;
  /** Rejects with why the host cannot be reached. */
  ready: Promise<void>;
  sessions: LimitFunction;
  idle: NodeJS.Timeout;
}

const connections = new Map<string, Connection>();
/** The ssh that holds each connection, by the folder of its socket. */
const holders = new Map<string, ChildProcess>();
process.on("exit", () => [...holders.keys()].forEach(remove));

/** Runs a script in the host's `sh`, over the one connection that all commands for that host share. It throws if there is none. */
export async function runScript(
  context: RunContext,
  host: SshHost,
  script: string,
  options: Pick<ProcessOptions, "timeoutMs" | "redact" | "maxBytes">,
): Promise<ProcessResult> {
  const { cwd, signal } = context;
  const { ssh, address, env } = invocationOf(host, context);
  const key = JSON.stringify([ssh, address, env]);
  const connection = connections.get(key) ?? connect(key, ssh, address, env);
  connections.set(key, connection);
  // The script goes on stdin, so that neither the login shell nor a list of processes sees it.
  const input = `echo ${START}; echo ${START} >&2\n${script}`;
  const runOver = (route: string[]) =>
    runProcess([...ssh, ...route, "--", address, "sh"], { ...options, cwd, env, signal, input });

  const result = await inSession(connection, signal, runOver);
  const { stdout, stderr, printed } = result;
  return {
    ...result,
    stdout: afterStart(stdout),
    stderr: afterStart(stderr),
    printed: printed && (() => afterStart(printed())),
  };
}

/** A host tells its MaxSessions only by refusing one. The script has not started then, so it waits for another turn. */
async function inSession(
  connection: Connection,
  signal: AbortSignal,
  runOver: (route: string[]) => Promise<ProcessResult>,
): Promise<ProcessResult> {
  const { sessions, socket, idle } = connection;
  const result = await sessions(async () => {
    await waitFor(connection, signal);
    const isAlone = sessions.concurrency === 1;
    // With no way to connect by itself, it fails if the shared connection has gone.
    const shared = await runOver(["-S", socket, "-o", "ControlMaster=no", "-o", "ProxyCommand=false"]);
    idle.refresh();
    if (!wasRefused(shared)) return shared;
    // The session that holds the connection open is all that this host allows on it.
    if (isAlone) return runOver(["-S", "none"]);
    sessions.concurrency = Math.max(1, Math.min(sessions.concurrency, sessions.activeCount - 1));
    return undefined;
  });
  return result ?? inSession(connection, signal, runOver);
}

function wasRefused({ exitCode, stdout, stderr }: ProcessResult): boolean {
  const hasStarted = stdout.includes(START) || stderr.includes(START);
  return exitCode === 255 && !hasStarted && stderr.includes("Session open refused by peer");
}

/** What comes before is whatever the account's start-up files print, and a check would judge it too. */
function afterStart(output: string): string {
  const at = output.indexOf(`${START}\n`);
  return at < 0 ? output : output.slice(at + START.length + 1);
}

/** A connection never keeps this process alive; only someone who waits for it does. */
async function waitFor({ ready }: Connection, signal: AbortSignal): Promise<void> {
  const done = new AbortController();
  try {
    await Promise.race([ready, sleep(2 * CONNECT_MS, undefined, { signal: AbortSignal.any([signal, done.signal]) })]);
  } finally {
    done.abort();
  }
}

export function destinationOf({ destination }: SshHost, context: Pick<RunContext, "env">): string {
  const filled = fillTemplate(destination, context);
  if ("missing" in filled) throw new Error(filled.missing);
  if (!SSH_DESTINATION.test(filled.text)) throw new Error(`${destination} must be user@host, or user@host:port.`);
  return filled.text;
}

function invocationOf(host: SshHost, context: RunContext) {
  const program = findProgram("ssh", context);
  if (!program) throw new Error("ssh is not installed, or is not on PATH.");
  const config = fillTemplate(host.config ?? "~/.ssh/config", context);
  if ("missing" in config) throw new Error(config.missing);
  const file = absolutePath(config.text, context);
  // ssh looks in the account's home, which a service's HOME need not be.
  const isNamed = host.config !== undefined || (homeOf(context.env) !== homeOf({}) && existsSync(file));
  const destination = destinationOf(host, context).replace(/^ssh:\/\//, "");
  const { SSH_AUTH_SOCK, KRB5CCNAME } = context.env;
  return {
    ssh: [program, ...(isNamed ? ["-F", file] : []), ...OPTIONS],
    address: destination.includes(":") ? `ssh://${destination}` : destination,
    env: { PATH: searchPath(context.env).join(":"), HOME: homeOf(context.env), SSH_AUTH_SOCK, KRB5CCNAME },
  };
}

/** The connection is held by a shell that waits for our input, so it ends with us however we end. */
function connect(key: string, [program = "", ...ssh]: string[], address: string, env: NodeJS.ProcessEnv): Connection {
  catchSignals();
  const folder = mkdtempSync(join(tmpdir(), "agent-reach-ssh-"));
  const socket = join(folder, "s");
  const child = spawn(program, [...ssh, "-M", "-S", socket, "--", address, "sh"], { env, detached: true });
  holders.set(folder, child);
  for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  const sessions = pLimit(MAX_SESSIONS);
  const forget = () => connections.get(key) === connection && connections.delete(key);
  const idle: NodeJS.Timeout = setTimeout(() => {
    if (sessions.activeCount > 0) return void idle.refresh();
    forget();
    child.stdin.end();
  }, IDLE_MS).unref();

  const ready = new Promise<void>((resolve, reject) => {
    let words = "";
    let isConnected = false;
    const timer = setTimeout(() => child.kill(), CONNECT_MS).unref();
    child.stderr.on("data", (chunk) => {
      words = `${words}${chunk}`.slice(-2000);
    });
    child.stdout.on("data", (chunk) => {
      if (!String(chunk).includes("connected")) return;
      isConnected = true;
      clearTimeout(timer);
      resolve();
    });
    child.on("error", reject).on("close", () => {
      clearTimeout(timer);
      remove(folder);
      if (isConnected) forget();
      else setTimeout(forget, REMEMBER_FAILURE_MS).unref();
      reject(new Error(`${address.replace("ssh://", "")} cannot be reached: ${causeIn(words)}`));
    });
    child.stdin.on("error", () => {}).write("echo connected\n");
  });
  const connection = { socket, ready, sessions, idle };
  return connection;
}

function causeIn(words: string): string {
  if (/host key .*has changed/i.test(words))
    return "its host key has changed. If that is expected, replace it in known_hosts";
  if (/No \S+ host key is known/.test(words))
    return "its host key is not known. Check the key, and add it to known_hosts";
  const last = words
    .trim()
    .split(/\r?\n/)
    .slice(-2)
    .join(" ")
    .replace(/^ssh: connect to host \S+ port \d+: /, "");
  return oneLine(last, 300) || `no shell answered in ${CONNECT_MS / 1000} s`;
}

function remove(folder: string): void {
  holders.get(folder)?.kill();
  holders.delete(folder);
  rmSync(folder, { recursive: true, force: true });
}
