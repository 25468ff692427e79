import { Cron } from "croner";
import type { Playbook } from "../../playbook/playbook.ts";

/** A time in which checks go on and nobody is told. Afterwards people hear the net change. */
export interface MaintenanceWindow {
  playbook: string;
  /** Without one, it covers the whole playbook. */
  target?: string;
  from: number;
  until: number;
}

/** A window that a person has opened once, whether or not anything was failing. */
export interface Snooze extends MaintenanceWindow {
  id: string;
  by: string;
  note?: string;
}

export function isInMaintenance(playbook: Playbook, now = Date.now()): boolean {
  return openWindow(playbook, [], now) !== undefined;
}

/** The window that mutes a playbook, as one of its targets sees it. Of several, it is the one that ends last. */
export function openWindow(playbook: Playbook, snoozes: Snooze[] = [], now = Date.now()) {
  const subject = { playbook: playbook.name, target: playbook.target?.name };
  return windowOver(subject, [...scheduledWindows(playbook, now), ...snoozes], now);
}

export function windowOver<Window extends MaintenanceWindow>(
  { playbook, target }: Pick<MaintenanceWindow, "playbook" | "target">,
  windows: Window[],
  now = Date.now(),
): Window | undefined {
  return windows
    .filter((window) => window.playbook === playbook && (window.target === undefined || window.target === target))
    .filter(({ from, until }) => from <= now && now < until)
    .sort((a, b) => b.until - a.until)[0];
}

/** Those of `incidents.maintenance` that are open now. */
export function scheduledWindows({ name, incidents }: Playbook, now = Date.now()): MaintenanceWindow[] {
  return incidents.maintenance.flatMap(({ cron, timezone, duration }) => {
    const from = new Cron(cron, { timezone }).nextRun(new Date(now - duration))?.getTime() ?? Infinity;
    return from <= now ? [{ playbook: name, from, until: from + duration }] : [];
  });
}

export function isSnooze(window: MaintenanceWindow): window is Snooze {
  return "by" in window;
}
