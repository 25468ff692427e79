import type { Alert } from "../../core/alert.ts";
import { oneLine } from "../../core/report/inert.ts";
import { someOf } from "../../core/report/phrases.ts";
import { firingIn, type IncidentState } from "./record.ts";

/** Undefined when nothing fires. */
export function titleOf({ members, subject }: Pick<IncidentState, "members" | "subject">): string | undefined {
  const names = [...new Set(firingIn({ members }).map(({ source }) => source))];
  return names.length > 0 ? oneLine(`${someOf(names, 3)}${subject ? ` (${subject})` : ""}`, 200) : undefined;
}

/** A summary that only repeats the alert's name gives way to its description. */
export function reasonIn({ labels, annotations: { summary, description, message } }: Alert): string | undefined {
  const words = [summary, description, message].find((text) => text && text !== labels.alertname);
  return words && oneLine(words, 200);
}

/** The labels that say where come first, since a long name loses its end. */
export function nameOf({ labels: { alertname, severity: _, ...labels } }: Alert): string {
  const isPlace = (name: string) => Number(/^(instance|host|node|pod|namespace|service|mountpoint|device)$/.test(name));
  const pairs = Object.entries(labels).sort(([a], [b]) => isPlace(b) - isPlace(a));
  return oneLine([alertname, ...pairs.map(([name, value]) => `${name}=${value}`)].join(" "), 160);
}
