import type { Neighbour, OutageDetails } from "../../../notify/notice.ts";
import type { Outline } from "./outline.ts";
import { reasonOf } from "./wording.ts";

const MAX_ALSO_FAILING = 5;

/** What people and the model are shown of the incidents around one. `others` are open, and share nobody's page. */
export function viewOf(
  self: Outline,
  { cause, parts, others, isCut }: { cause?: Outline; parts: Outline[]; others: Outline[]; isCut: boolean },
): OutageDetails {
  const distinct = [...new Map(parts.map((part) => [part.id, part])).values()];
  const inOutage = new Set([self.id, cause?.id, ...distinct.map(({ id }) => id)]);
  const unrelated = others.filter(({ id }) => !inOutage.has(id));
  return {
    cause: cause && neighbour(cause, self.partOf),
    parts: distinct.map((part) => neighbour(part, part.partOf)),
    hasMoreParts: isCut || undefined,
    alsoFailing: unrelated.slice(0, MAX_ALSO_FAILING).map((other) => neighbour(other)),
    hasMoreFailing: unrelated.length > MAX_ALSO_FAILING || undefined,
  };
}

function neighbour({ id, title, summary, severity, closedAt }: Outline, partOf?: Outline["partOf"]): Neighbour {
  const joined = partOf && { evidence: partOf.evidence.kind, reason: reasonOf(partOf.evidence) };
  return { id, title, summary, severity, isOver: closedAt !== undefined || undefined, ...joined };
}
