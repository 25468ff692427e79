import { UsageError } from "../errors.ts";
import { minuteOf } from "../incidents/conclusions.ts";
import { snoozed, snoozeEnd } from "../incidents/snooze.ts";
import { inertTerminal } from "../report/inert.ts";
import { openStore } from "../store/store.ts";

export async function snooze(name: string, duration: string): Promise<void> {
  const until = snoozeEnd(duration);
  const { incidents, close } = await openStore(process.env);
  try {
    const chosen = (await incidents.unsettled()).filter(({ key, playbook }) => key === name || playbook === name);
    if (chosen.length === 0) throw new UsageError(`No incident of "${name}" is open. \`agent-reach runs\` lists them.`);
    for (const { key, title } of chosen) {
      await incidents.revise(key, (current) => snoozed(current, until));
      const result = until > Date.now() ? `Snoozed until ${minuteOf(until)}` : "No longer snoozed";
      process.stdout.write(`${result}: ${inertTerminal(title)}\n`);
    }
  } finally {
    await close();
  }
}
