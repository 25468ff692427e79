import * as z from "zod";
import type { Report } from "../report/report.ts";
import { Incident } from "./advance.ts";

/** The newest word on one alert of a group. */
const Member = z.object({ firing: z.boolean(), order: z.number(), startsAt: z.string().optional() });
export type Member = z.infer<typeof Member>;

/** What is kept of a patrol's or an alert's incident, in the store or in its issue's marker. */
export const DossierState = z.object({
  playbook: z.string(),
  kind: z.enum(["patrol", "alert"]),
  title: z.string(),
  incident: Incident,
  /** By fingerprint. */
  members: z.record(z.string(), Member).optional(),
  /** More alerts fired than `members` has room for, so resolving those that it holds proves nothing. */
  overflowed: z.boolean().optional(),
});
export type DossierState = z.infer<typeof DossierState>;

export interface Dossier extends DossierState {
  key: string;
  /** The latest account of what is wrong. */
  report?: Report;
  issue?: { repository: string; number: number; url: string };
  /** The run that owes the incident an explanation. After `until`, any run may take that over. */
  explaining?: { runId: string; until: number };
}
