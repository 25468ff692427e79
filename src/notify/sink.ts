import * as z from "zod";
import { Severity } from "../core/severity.ts";
import type { Message } from "./message.ts";
import type { Notice } from "./notice.ts";
import type { Threads } from "./threads.ts";

export const When = z
  .strictObject({
    severity: z.union([Severity, z.array(Severity).min(1)]).describe("One, with all that are graver, or an exact list"),
  })
  .optional()
  .describe("The incidents that it hears of. Default: all, and reports too");

/** The keys that mean the same in every sink that has them. `url`, `secret`, `key` and the tokens are credentials. */
export interface CommonSettings {
  url?: string;
  secret?: string;
  key?: string;
  token?: string;
  app_token?: string;
  channel?: string;
  to?: string[];
  repo?: string;
  when?: z.infer<typeof When>;
}

/** All that is particular to one kind of sink. Each is a file in `sinks/`, and is listed in `destinations.ts`. */
export interface Sink<Settings extends CommonSettings = CommonSettings> {
  name: string;
  /** Of its entry under a playbook's `notify`. */
  schema: z.ZodType<Settings>;
  /** What its `url` starts with, less the s of TLS. Default: http. */
  scheme?: string;
  /** What goes in one request: a digest of all that is due, one incident's notices, or one notice. */
  batch: "digest" | "incident" | "notice";
  /** Whether it has any use for the notice. Default: any but a refresh. */
  takes?(notice: Notice): boolean;
  /** Whether the service takes a message of this size. */
  fits?(message: Message): boolean;
  /** No more than `burst` go at once, and no more than `perMinute` in any minute. */
  pace?: { perMinute: number; burst: number };
  /** One attempt, with the variables in `settings` filled in. Trying again is the outbox's job. */
  send?(settings: Settings, notices: Notices, attempt: Attempt): Promise<Delivery>;
}

export type Notices = [Notice, ...Notice[]];

export interface Attempt {
  now: number;
  timeoutMs: number;
  signal?: AbortSignal;
  /** For each notice, what earlier attempts gave as `settled`. */
  settled?: string[][];
  threads?: Threads;
}

export type Delivery = { status: "delivered" } | Failure;

export interface Failure {
  /** Waiting may help a `retry`. What is `rejected` needs someone to mend the sink. */
  status: "retry" | "rejected";
  /** Never holds any part of the sink's URL, which is a credential. */
  reason: string;
  /** How long the service has asked us to wait. */
  afterMs?: number;
  /** Names the recipients who need no further attempt, where a sink has several. */
  settled?: string[];
  /** Every recipient has either accepted it or refused it for good. */
  isFinal?: boolean;
  /** A recipient has refused it for good, of which no later attempt will tell. */
  isLostForSome?: boolean;
}
