import type { Readable } from "node:stream";
import * as z from "zod";
import { type GitHub, listAll } from "./client.ts";
import { Time } from "./fields.ts";

const Artifact = z
  .object({ id: z.number(), name: z.string(), size_in_bytes: z.number(), expired: z.boolean(), created_at: Time })
  .transform(({ id, name, size_in_bytes, expired, created_at }) => ({
    id,
    name,
    bytes: size_in_bytes,
    isExpired: expired,
    createdAt: created_at,
  }));
export type Artifact = z.infer<typeof Artifact>;

/** The artifacts of all of a run's attempts, in no useful order. */
export function listArtifacts(github: GitHub, runId: number): Promise<Artifact[]> {
  const route = "GET /repos/{owner}/{repo}/actions/runs/{run_id}/artifacts";
  return listAll(github, route, { item: Artifact, run_id: runId, maxPages: 1 });
}

export function downloadArtifact(github: GitHub, { id }: Artifact): Promise<Readable> {
  return github.download("GET /repos/{owner}/{repo}/actions/artifacts/{artifact_id}/zip", { artifact_id: id });
}
