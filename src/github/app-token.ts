import * as z from "zod";

/** How long GitHub's servers may take to learn of a new token. */
const REPLICATION_MS = 5000;
const PAUSE_MS = 1000;

/** A GitHub App's token for one installation. */
export interface AppToken {
  token: string;
  /** By our own clock, in ISO 8601. */
  createdAt: string;
}

/** How long to wait when a token was refused that may only be too new. Nothing was carried out, so a write may go again. */
export function newTokenDelay(error: unknown, createdAt: string | undefined): number | undefined {
  const isUnauthorised = z.object({ status: z.literal(401) }).safeParse(error).success;
  const isNew = createdAt !== undefined && Math.abs(Date.now() - Date.parse(createdAt)) < REPLICATION_MS;
  return isUnauthorised && isNew ? PAUSE_MS : undefined;
}
