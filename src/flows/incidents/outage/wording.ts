import type { IncidentRecord } from "../record.ts";
import { isAmongPeers } from "./evidence.ts";
import type { Leaving } from "./follow.ts";
import type { Evidence } from "./stored.ts";

const WHY_ALONE: Record<Leaving, string> = {
  "outlived its cause": "It was part of an outage, and goes on failing after its cause has ended.",
  "graver than its cause": "It was part of an outage, and has become graver than its cause.",
  "another fault": "It was part of an outage, which does not explain what has begun to fail now.",
};

/** Those that only fail together have no known cause, so none can be said to have ended. */
export function whyAlone(left: Leaving, { partOf }: Pick<IncidentRecord, "partOf">): string {
  return left === "outlived its cause" && partOf && isAmongPeers(partOf.evidence)
    ? `It began to fail together with "${partOf.title}", and goes on failing without it.`
    : WHY_ALONE[left];
}

/** Empty unless it is part of an outage. */
export function partLine({ partOf }: Pick<IncidentRecord, "partOf">): string {
  return partOf ? `Part of the outage "${partOf.title}": ${reasonOf(partOf.evidence)}.` : "";
}

export function reasonOf(evidence: Evidence): string {
  switch (evidence.kind) {
    case "declared":
      return `it depends on ${evidence.dependency}`;
    case "named":
      return `its error names ${evidence.place}`;
    case "same place":
      return `neither can reach ${evidence.place}`;
    case "alike":
      return "it fails in the same way, since the same time";
  }
}
