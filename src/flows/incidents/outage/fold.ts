import { gravestOf, type Severity } from "../../../core/severity.ts";
import { byUrgency, type IncidentSummary } from "../summary.ts";

export interface Outage<One extends IncidentSummary = IncidentSummary> {
  /** The likely cause, or the first of those that fail alike. */
  lead: One;
  parts: One[];
  /** The gravest of them all. */
  severity: Severity;
}

/** Gravest first. An incident whose cause is not among them stands by itself. */
export function foldOutages<One extends IncidentSummary>(incidents: One[]): Outage<One>[] {
  const byId = new Map(incidents.map((incident) => [incident.id, incident]));
  function leadOf(incident: One): One {
    const seen = new Set([incident]);
    for (const { partOf } of seen) {
      const cause = partOf && byId.get(partOf.id);
      if (cause && seen.has(cause)) return incident;
      if (cause) seen.add(cause);
    }
    return [...seen].at(-1) ?? incident;
  }
  const outages = new Map<One, Outage<One>>();
  for (const incident of incidents.toSorted(byUrgency)) {
    const lead = leadOf(incident);
    const outage = outages.get(lead) ?? { lead, parts: [], severity: lead.severity };
    outages.set(lead, outage);
    if (incident !== lead) outage.parts.push(incident);
    outage.severity = gravestOf([outage.severity, incident.severity]) ?? outage.severity;
  }
  const asOne = ({ lead, severity }: Outage<One>) => ({ ...lead, severity });
  return [...outages.values()].sort((a, b) => byUrgency(asOne(a), asOne(b)));
}
