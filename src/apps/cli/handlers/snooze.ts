import { UsageError } from "../../../core/errors.ts";
import { type Author, snoozeLength } from "../../../flows/incidents/handling.ts";
import { loadPlaybook } from "../../../playbook/load.ts";
import { suggest } from "../../../playbook/problem.ts";
import type { Store } from "../../../runner/database/store.ts";
import {
  addSnooze,
  knownSubjects,
  nameOfSubject,
  type Subject,
  subjectsOf,
} from "../../../runner/incidents/snoozes.ts";
import { windowSentence } from "../../../runner/incidents/wording.ts";
import { incidentsNamed, withStore } from "../stored.ts";
import { tell } from "../terminal.ts";
import { authorOf, changeEach, print } from "./incidents.ts";

export async function snooze(name: string, duration: string, flags: Partial<Author> & { at?: string }): Promise<void> {
  const request = { ...authorOf(flags), duration, at: flags.at };
  const isEnding = snoozeLength(duration) === 0;
  await withStore(async (store) => {
    const open = flags.at ? [] : await incidentsNamed(store, name);
    await changeEach(store, open, { ...request, kind: "snooze" });
    if (isEnding)
      return endSnoozes(store, open.length > 0 ? name : nameOfSubject(await findSubject(store, name)), open.length);
    if (open.length === 0)
      return print(windowSentence(await addSnooze(store, await findSubject(store, name), request)));
    if (open.some(({ id, key }) => id !== name.toLowerCase() && key !== name))
      tell(`Anything else that fails is still announced. To silence all of ${name}, add --at now.`);
  });
}

/** A playbook's name also ends those of its targets, and those that have not begun. */
async function endSnoozes({ snoozes }: Store, name: string, endedAlready: number): Promise<void> {
  const found = (await snoozes.list()).filter((one) => [one.id, one.playbook, nameOfSubject(one)].includes(name));
  if (found.length + endedAlready === 0) print(`${name} has no snooze of its own.`);
  for (const one of found) {
    await snoozes.remove(one.id);
    print(`No longer snoozed: ${nameOfSubject(one)}`);
  }
}

/** A misspelt name would silence nothing, and nobody would know until the page came. */
async function findSubject(store: Store, name: string): Promise<Subject> {
  const known = await knownSubjects(store);
  const isNamed = (subject: Subject) => nameOfSubject(subject) === name;
  const stored = known.find(isNamed) ?? (await store.snoozes.list()).find(isNamed);
  if (stored) return { playbook: stored.playbook, target: stored.target };
  // It may never have run here, so it is looked for as `patrol` would.
  const load = (path: string) => loadPlaybook(path, { cwd: process.cwd() }).catch(() => undefined);
  const whole = await load(name);
  if (whole) return { playbook: whole.name };
  const [first = ""] = name.split("/");
  const playbook = (await load(first)) ?? (await load(`${first}.yml`));
  const subjects = [...known, ...(playbook ? subjectsOf(playbook) : [])];
  const loaded = subjects.find(isNamed);
  if (loaded) return loaded;
  const names = [...new Set(subjects.map(nameOfSubject))];
  const hint = names.length > 0 ? suggest(name, names) : "Give the playbook's file, or check AGENT_REACH_STATE_DIR.";
  throw new UsageError(`"${name}" is no open incident, playbook or target that is known here. ${hint}`);
}
