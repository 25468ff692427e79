import * as z from "zod";
import { oneLine } from "../../core/report/inert.ts";
import { composeMessage, plainText } from "../message.ts";
import { isFailure, type Notice, type NoticeEvent, pageKeyOf } from "../notice.ts";
import { post, refuseWebPage } from "../post.ts";
import { type Sink, When } from "../sink.ts";

const Settings = z.strictObject({
  key: z.string().describe("The integration key of an Events API v2 integration"),
  url: z.string().default("https://events.pagerduty.com/v2/enqueue"),
  when: When,
});

const name = "PagerDuty";
const MAX_SUMMARY_CHARS = 1024;
/** Anything else could page again for what has recovered, and PagerDuty does its own reminding. */
const EVENTS: NoticeEvent[] = ["opened", "reopened", "changed", "flapping", "acknowledged", "recovered", "closed"];

/** The Events API v2. An incident's key ties its trigger to its acknowledgement and its resolution. */
export const pagerduty = {
  name,
  schema: Settings,
  batch: "notice",
  takes: ({ event, isRefresh, partOf }) => !isRefresh && !partOf?.sharesPage && EVENTS.includes(event),
  pace: { perMinute: 120, burst: 10 },
  async send({ url, key }, [notice], attempt) {
    for (const event of eventsOf(notice)) {
      const body = JSON.stringify({ routing_key: key, ...event });
      const delivery = await post({ name, url, body, read: (reply) => refuseWebPage(name, reply) }, attempt);
      if (delivery.status !== "delivered") return delivery;
    }
    return { status: "delivered" };
  },
} satisfies Sink<z.infer<typeof Settings>>;

/** A trigger for an acknowledged alert wakes nobody, so each escalation is an alert of its own. The rest is for them all. */
function eventsOf(notice: Notice): object[] {
  const latest = notice.details?.escalations ?? 0;
  const keyOf = (escalation: number) => [pageKeyOf(notice), escalation].filter(Boolean).join("-");
  if (isFailure(notice)) return [{ dedup_key: keyOf(latest), event_action: "trigger", ...triggerOf(notice) }];
  const event_action = notice.event === "acknowledged" ? "acknowledge" : "resolve";
  return Array.from({ length: latest + 1 }, (_, escalation) => ({ dedup_key: keyOf(escalation), event_action }));
}

function affected({ outage }: Notice): string {
  const parts = outage?.parts.filter(({ isOver }) => !isOver).length;
  return parts ? ` (and ${parts} more in this outage)` : "";
}

function triggerOf(notice: Notice) {
  const { report, details, playbook, severity = "warning" } = notice;
  const message = composeMessage([notice]);
  const payload = {
    summary: oneLine(
      [report.title + affected(notice), report.findings[0]?.summary].filter(Boolean).join(". "),
      MAX_SUMMARY_CHARS,
    ),
    source: playbook,
    severity,
    timestamp: details && new Date(details.since).toISOString(),
    custom_details: { message: plainText(message) },
  };
  return { client: "Agent-Reach", payload, links: message.links.map(({ text, url }) => ({ text, href: url })) };
}
