import type { Alert, AlertBatch } from "../../../core/alert.ts";
import { oneLine } from "../../../core/report/inert.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { select } from "../../../playbook/select.ts";
import { incidentKey } from "../../incidents/record.ts";
import { likenessOfAlert } from "../signs.ts";
import { trimAlert } from "./trim.ts";
import { isWatchdog, watchersOf } from "./watchdog.ts";

/** The alerts of one request that belong to one incident of one playbook, or to no playbook. */
export interface Routed {
  playbook?: string;
  key: string;
  title: string;
  /** What all its alerts have besides a name: `host=a`. Absent in jobs that 0d5064e queued. */
  sharedLabels?: string;
  batch: AlertBatch;
  /** The request held one alert and no more. */
  isAlone?: boolean;
  /** How many incidents the request gives the same alert to, each on another target. */
  alike?: number;
}

/** `siteOf` keeps apart the incidents of machines that share a playbook. */
export function route(batch: AlertBatch, playbooks: Playbook[], siteOf: (playbook: Playbook) => string | undefined) {
  const groups = new Map<string, Routed>();
  for (const alert of batch.alerts) {
    const matches = isWatchdog(alert)
      ? closest(watchersOf(alert.labels, playbooks))
      : playbooksFor(alert, batch, playbooks);
    // Only now, so that a playbook can match and group by any label.
    const kept = trimAlert(alert);
    for (const playbook of matches.length > 0 ? matches : [undefined]) {
      const shared = playbook?.group_by ? pick(alert, playbook.group_by) : batch.groupLabels;
      const group = playbook?.group_by ? shared : [batch.source, batch.group];
      // A Watchdog has an incident of its own, however it is grouped.
      const identity = isWatchdog(alert) ? ["watchdog", batch.source, alert.fingerprint] : group;
      const key = playbook ? incidentKey(playbook.name, "alert", siteOf(playbook), identity) : "";
      const routed = groups.get(key) ?? {
        key,
        playbook: playbook?.name,
        isAlone: batch.alerts.length === 1,
        ...namesOf(alert, shared),
        // The group's labels have served their purpose, and would be stored once more for each incident.
        batch: { ...batch, groupLabels: {}, alerts: [] },
      };
      routed.batch.alerts.push(kept);
      groups.set(key, routed);
    }
  }
  return groups.size > 1 ? withAlikeCounted([...groups.values()]) : [...groups.values()];
}

function withAlikeCounted(all: Routed[]): Routed[] {
  const likenesses = all.map(({ playbook, batch: { alerts } }) => {
    const likeness = alerts[0]?.status === "firing" && likenessOfAlert(alerts[0]);
    return likeness && `${playbook} ${likeness}`;
  });
  const counts = new Map<unknown, number>();
  for (const likeness of likenesses) if (likeness) counts.set(likeness, (counts.get(likeness) ?? 0) + 1);
  return all.map((routed, index) => ({ ...routed, alike: counts.get(likenesses[index]) }));
}

/**
 * An alert may resolve with another severity than it fired with, and a plain sender may leave out labels then. So a
 * resolution also goes to the playbooks that could have taken its firing. Where none did, it changes nothing.
 */
function playbooksFor({ status, labels }: Alert, { source }: AlertBatch, playbooks: Playbook[]): Playbook[] {
  const mayDiffer = (label: string) =>
    status === "resolved" &&
    (/^(severity|priority|urgency)$/.test(label) || (source === "generic" && !Object.hasOwn(labels, label)));
  const matching = playbooks.filter((playbook) => {
    const alert =
      playbook.on.alert && Object.fromEntries(Object.entries(playbook.on.alert).filter(([label]) => !mayDiffer(label)));
    return select({ kind: "alert", labels }, [{ ...playbook, on: { ...playbook.on, alert } }]).length > 0;
  });
  return status === "resolved" ? matching : closest(matching);
}

/**
 * A playbook that takes everything gets only what no other takes, and `alerts` comes last even among those. A playbook
 * with no sink cannot take an alert away from one that would have told somebody.
 */
function closest(matching: Playbook[]): Playbook[] {
  const takesAll = ({ on }: Playbook) =>
    Object.entries(on.alert ?? {}).every(
      ([label, globs]) => label === "alertname" && globs.every((glob) => /^(?:\*+$|!)/.test(glob)),
    );
  const rankOf = (playbook: Playbook) => (!takesAll(playbook) ? 2 : playbook.name === "alerts" ? 0 : 1);
  const telling = matching.filter(({ notify }) => notify.length > 0);
  const best = Math.max(...(telling.length > 0 ? telling : matching).map(rankOf));
  return matching.filter((playbook) => rankOf(playbook) === best);
}

function pick({ labels }: Alert, names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, Object.hasOwn(labels, name) ? (labels[name] ?? "") : ""]));
}

function namesOf(alert: Alert, { alertname = alert.labels.alertname, ...shared }: Record<string, string>) {
  const labels = Object.entries(shared).flatMap(([name, value]) => (value ? [`${name}=${value}`] : []));
  const sharedLabels = oneLine(labels.join(", "), 200);
  return { sharedLabels, title: oneLine(sharedLabels ? `${alertname} (${sharedLabels})` : `${alertname}`, 200) };
}
