import type { Redact } from "../../core/evidence/redact.ts";
import type { HttpRequest, HttpResponse } from "../../core/http.ts";
import type { Command, Values } from "../../playbook/playbook.ts";

/**
 * A toolset's command that is our own code, and runs in our own process. `run: builtin:http status ${{ url }}` calls
 * `status` among the `commands` that the http module exports, with the arguments that the guard has allowed.
 *
 * It returns the lines of its output, which are then redacted, cut and recorded like a program's. It throws
 * `CommandFailed` when it saw its subject fail, and `CouldNotSee` when it learnt nothing. Any other error counts as
 * `CouldNotSee`, so a reply that does not parse is never taken for an answer.
 */
export type BuiltIn = (call: BuiltInCall, ...args: string[]) => Promise<string[]>;

export interface BuiltInCall {
  command: Command;
  /** What a program would be given: the command's `env` and `set_env`, and no other variable of ours. */
  env: NodeJS.ProcessEnv;
  /** What the runner stores, which no program that is run on this machine may see. */
  statePaths(): string[];
  /** Of the alert that is being looked into. They are untrusted, so they may choose among what was seen and no more. */
  labels?: Record<string, string>;
  /** Aborts at the command's `timeout`, and when the run is stopped. */
  signal: AbortSignal;
  /** An HTTP request from this machine. It follows no redirect unless `init` says so. */
  request(url: string | URL, init?: Omit<HttpRequest, "signal">): Promise<HttpResponse>;
  /**
   * Runs a program as the command itself would be run, in the sandbox or over ssh, and gives all of its stdout, not yet
   * redacted. It throws `CommandFailed`, with the program's stderr, for an exit code that is not among `ok`.
   * With `onOutput`, which must not throw, stdout goes there as it comes and is not kept. That does not work over ssh.
   */
  run(argv: string[], onOutput?: (chunk: Buffer) => void): Promise<string>;
  /** Whether the guard would allow the command these values, such as the address that a redirect names. */
  accepts(values: Values): Promise<boolean>;
  /** Says that the output covers only a part of the subject. A check can then fail on it, but cannot be healthy. */
  sawOnlyPart(whatIsMissing: string): void;
  /** Says that a thing is still unwell, but too old to list. If it is an incident's member, it ends without a recovery. */
  setAside(member: string): void;
  /**
   * Looks once for all the checks of one round that give this key, so that they judge the same moment. A look that fails
   * is forgotten. Outside a round of checks, it always looks.
   */
  shared<Seen>(key: string, look: () => Promise<Seen>): Promise<Seen>;
  /** For text that the built-in cuts, since half a secret is no longer recognised. */
  redact: Redact;
}

/** What the commands of one round of checks have seen, by key. */
export type Round = Map<string, Promise<unknown>>;

/** The subject is at fault, so a check is failing. The message becomes the command's stderr. */
export class CommandFailed extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Nothing was learnt of the subject, so a check is unknown. The message says what was not seen, and how to show it. */
export class CouldNotSee extends Error {}
