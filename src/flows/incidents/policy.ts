import { Cron } from "croner";
import type { Playbook } from "../../playbook/playbook.ts";

export function isInMaintenance({ incidents }: Playbook, now = Date.now()): boolean {
  return incidents.maintenance.some(({ cron, timezone, duration }) => {
    const opening = new Cron(cron, { timezone }).nextRun(new Date(now - duration));
    return opening !== null && opening.getTime() <= now;
  });
}
