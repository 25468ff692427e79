import { oneLine } from "../core/report/inert.ts";
import { isFailure, type Neighbour, type Notice, type OutageDetails } from "./notice.ts";

const MAX_PARTS = 30;
/** A digest gives the rest of its notices one line each. */
const MAX_DETAILED = 5;

/** Parts join while a message waits, so they are looked up as it is sent. */
export async function withOutages(notices: Notice[], outageOf?: (id: string) => Promise<OutageDetails | undefined>) {
  const showsOutage = (notice: Notice) =>
    !notice.partOf?.sharesPage &&
    !notice.isBrief &&
    (isFailure(notice) || ["reminder", "recovered", "closed"].includes(notice.event));
  const shown = new Set(notices.filter(showsOutage).slice(0, MAX_DETAILED));
  const completed = notices.map(async (notice) =>
    notice.details && shown.has(notice) ? { ...notice, outage: await outageOf?.(notice.details.id) } : notice,
  );
  return Promise.all(completed);
}

/** Headed lists of what an outage takes in, and of what else fails. `withSummaries` is for the model. */
export function outageLists(
  outage: OutageDetails,
  { withSummaries = false } = {},
): { label: string; lines: string[] }[] {
  const { parts, hasMoreParts, alsoFailing, hasMoreFailing } = outage;
  const failing = parts.filter(({ isOver }) => !isOver);
  const lineOf = ({ title, severity, reason, evidence, summary }: Neighbour) => {
    const why = evidence === "alike" ? undefined : reason;
    return oneLine(
      `${title} (${[severity, why].filter(Boolean).join("; ")})${withSummaries && summary ? `: ${summary}` : ""}`,
      500,
    );
  };
  const listed = (some: Neighbour[], hasMore?: boolean, line = lineOf) => {
    const left = Math.max(0, some.length - MAX_PARTS);
    const more =
      left > 0 ? [`and ${hasMore ? "at least " : ""}${left} more`] : hasMore && some.length > 0 ? ["and more"] : [];
    return [...some.slice(0, MAX_PARTS).map(line), ...more];
  };
  const isAlike = ({ evidence }: Neighbour) => evidence === "alike";
  return [
    {
      label: "Affected",
      lines: listed(
        failing.filter((part) => !isAlike(part)),
        hasMoreParts,
      ),
    },
    { label: "Failing in the same way", lines: listed(failing.filter(isAlike), hasMoreParts) },
    {
      label: "Was affected, and is over",
      lines: listed(
        parts.filter(({ isOver }) => isOver),
        false,
        ({ title }) => oneLine(title, 200),
      ),
    },
    { label: "Also failing now", lines: listed(alsoFailing, hasMoreFailing) },
  ].filter(({ lines }) => lines.length > 0);
}
