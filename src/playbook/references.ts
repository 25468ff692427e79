import { messageOf } from "../core/errors.ts";
import { webAddress } from "../core/report/web-address.ts";
import { groupsOf, patternFault } from "./pattern.ts";
import type { Playbook } from "./playbook.ts";
import { type Complain, type Path, suggest, under } from "./problem.ts";
import { isRunbookFile } from "./runbooks.ts";
import type { Check, Known } from "./schema.ts";
import { checkMessage, checkPattern, checkPlaceholders } from "./slots.ts";
import { earlierOf, isOfAlert, placeholdersIn, variableOf } from "./template.ts";

/** Whether a name is missing only because of a problem that has been reported already. */
export type IsExcused = (section: "commands" | "checks" | "gather", name: string) => boolean;

/** The model's own tools, which a command must not shadow. */
const RESERVED = /^(read_source|search_source|ask_expert|propose_.*)$/;

/** Checks what no schema can: that the parts of a playbook fit each other, and that its patterns parse. */
export function checkReferences(playbook: Playbook, complain: Complain, isExcused: IsExcused): void {
  for (const name of Object.keys(playbook.commands)) {
    if (RESERVED.test(name))
      complain(["commands", name], `${name} is a name that the model's own tools use. Rename it.`);
    if (Object.hasOwn(playbook.actions, name))
      complain(["actions", name], `A command is also named ${name}. Rename one.`);
  }
  for (const section of ["checks", "gather"] as const) {
    const steps: Record<string, Check> = playbook[section];
    for (const [name, step] of Object.entries(steps)) {
      if (!isExcused("commands", step.call)) checkCall(step, playbook, under(complain, section, name));
      checkValues(step, section, playbook, under(complain, section, name, "with"));
      checkPattern(step.skip_if, under(complain, section, name, "skip_if"));
      checkMessage(step.message, playbook.commands[step.call], under(complain, section, name, "message"));
      checkExpect(step, under(complain, section, name, "expect"));
      if (!isRunbookFile(step.runbook)) checkLink(step.runbook, under(complain, section, name, "runbook"));
      checkLink(step.dashboard, under(complain, section, name, "dashboard"));
    }
    checkNeeds(steps, under(complain, section), (name) => isExcused(section, name));
  }
  for (const [name, { matches }] of Object.entries(playbook.matchers)) {
    checkPattern(matches, under(complain, "matchers", name, "matches"));
    if (patternFault(matches) || groupsOf(matches).includes("error")) continue;
    complain(["matchers", name, "matches"], "The pattern has no group for the error. Write (?<error>…) in it.");
  }
  if (playbook.runbook !== undefined && !isRunbookFile(playbook.runbook)) {
    complain(["runbook"], "Give a Markdown file, such as ./runbook.md. An address goes on a check, or in the alert.");
  }
  for (const [index, rule] of playbook.known.entries()) {
    checkRule(rule, under(complain, "known", index));
    const action = rule.propose?.action;
    if (action === undefined || Object.hasOwn(playbook.actions, action)) continue;
    complain(
      ["known", index, "propose", "action"],
      `There is no action ${action}. ${suggest(action, Object.keys(playbook.actions))}`,
    );
  }
}

/** Checks the sinks and the schedules, which all of a playbook's targets share. */
export async function checkSinksAndSchedules(playbook: Playbook, complain: Complain): Promise<void> {
  for (const [path, text] of textsIn({ notify: playbook.notify, heartbeat: playbook.heartbeat })) {
    checkPlaceholders(text, under(complain, ...path));
  }
  if (playbook.on.schedule) await checkCron(playbook.on.schedule, under(complain, "on", "schedule"));
  for (const [name, { cron, timezone }] of Object.entries(playbook.pings)) {
    if (cron !== undefined) await checkCron({ cron, timezone }, under(complain, "pings", name));
  }
  for (const [index, window] of playbook.incidents.maintenance.entries()) {
    await checkCron(window, under(complain, "incidents", "maintenance", index));
  }
}

/** A misspelt name would otherwise leave a test with nothing to judge. */
export function checkTests(playbook: Playbook, complain: Complain): void {
  const commands = [playbook, ...playbook.consulted].flatMap((each) => Object.keys(each.commands));
  const targets = playbook.targets.map(({ target }) => target?.name ?? "");
  for (const [name, { outputs, expect, target }] of Object.entries(playbook.tests)) {
    const here = under(complain, name);
    function mustExist(noun: string, given: string, known: string[], ...path: string[]): void {
      if (!known.includes(given)) here(path, `There is no ${noun} "${given}". ${suggest(given, known)}`);
    }
    for (const command of Object.keys(outputs)) mustExist("command", command, commands, "outputs", command);
    for (const check of Object.keys(expect.checks)) {
      mustExist("check", check, Object.keys(playbook.checks), "expect", "checks", check);
    }
    if (target !== undefined) mustExist("target", target, targets, "target");
  }
}

function checkCall({ call, with: values }: Check, { commands, actions }: Playbook, complain: Complain): void {
  const command = Object.hasOwn(commands, call) ? commands[call] : undefined;
  if (!command) {
    const advice = Object.hasOwn(actions, call)
      ? "It is an action, and those run only once approved."
      : suggest(call, Object.keys(commands));
    complain(["call"], `There is no command "${call}". ${advice}`);
    return;
  }
  // Only the server knows its tool's slots.
  if (command.mcp) return;
  const open = Object.entries(command.params).filter(([, slot]) => slot.value === undefined);
  const names = open.map(([name]) => name);
  for (const name of Object.keys(values)) {
    if (!names.includes(name)) complain(["with", name], `${call} has no open slot "${name}". ${suggest(name, names)}`);
  }
  const missing = open.filter(([name, slot]) => slot.default === undefined && !Object.hasOwn(values, name));
  for (const [name] of missing) complain(["call"], `${call} needs a value for ${name}. Add with: { ${name}: … }.`);
}

function checkValues(step: Check, section: "checks" | "gather", playbook: Playbook, complain: Complain): void {
  function faultOf(placeholder: string): string | undefined {
    if (variableOf(placeholder) || isOfAlert(placeholder)) return undefined;
    const earlier = earlierOf(placeholder);
    if (!earlier) {
      const allowed =
        "env.NAME, alert.labels.NAME, alert.annotations.NAME, alert.subject.NAME, alert.startsAt or checks.NAME.value";
      return `means nothing here. Write one of ${allowed}.`;
    }
    const names = Object.keys(playbook[earlier.section]);
    if (!names.includes(earlier.name)) return `names no entry of ${earlier.section}. ${suggest(earlier.name, names)}`;
    if (earlier.part === "member" && (section === "checks" || earlier.section === "gather")) {
      return "is not known here. Only gather may use a member, and only a check's.";
    }
    if (earlier.section !== section) return section === "checks" ? "is not known yet: checks run first." : undefined;
    return step.needs.includes(earlier.name) ? undefined : `must come first. Add needs: [${earlier.name}].`;
  }
  for (const [slot, value] of Object.entries(step.with)) {
    for (const placeholder of placeholdersIn(String(value))) {
      const fault = faultOf(placeholder);
      if (fault) complain([slot], `\${{ ${placeholder} }} ${fault}`);
    }
  }
}

function checkRule({ matches, summary, next_steps, propose }: Known, complain: Complain): void {
  checkPattern(matches, under(complain, "matches"));
  if (matches === "") complain(["matches"], "An empty pattern matches every failure. Fill it in.");
  if (patternFault(matches)) return;
  for (const placeholder of [summary, ...next_steps, ...Object.values(propose?.with ?? {}).map(String)].flatMap(
    placeholdersIn,
  )) {
    const group = placeholder.match(/^match\.(.*)/)?.[1];
    if (group === undefined || groupsOf(matches).includes(group)) continue;
    complain(["matches"], `The pattern has no group for \${{ ${placeholder} }}. Write (?<${group}>…) in it.`);
  }
}

function checkLink(link: string | undefined, complain: Complain): void {
  if (link === undefined) return;
  checkPlaceholders(link, complain);
  if (!link.includes("${{") && !webAddress(link)) complain([], "Give an http:// or https:// address with no password.");
}

function checkExpect({ expect = {} }: Check, complain: Complain): void {
  for (const key of ["extract", "matches", "not_matches"] as const) checkPattern(expect[key], under(complain, key));
  if ((expect.above ?? -Infinity) >= (expect.below ?? Infinity)) {
    complain(["above"], `No number is above ${expect.above} and below ${expect.below}. Give the healthy range.`);
  }
}

function checkNeeds(steps: Record<string, Check>, complain: Complain, isExcused: (name: string) => boolean): void {
  const visited = new Set<string>();
  function visit(name: string, trail: string[]): void {
    if (visited.has(name)) return;
    visited.add(name);
    const way = [...trail, name];
    for (const [index, need] of (steps[name]?.needs ?? []).entries()) {
      const here = under(complain, name, "needs", index);
      if (way.includes(need)) {
        here(
          [],
          `These wait for each other in a cycle: ${[...way.slice(way.indexOf(need)), need].join(" → ")}. Remove one.`,
        );
      } else if (Object.hasOwn(steps, need)) {
        visit(need, way);
      } else if (!isExcused(need)) {
        here([], `${name} needs "${need}", which is not in this section. ${suggest(need, Object.keys(steps))}`);
      }
    }
  }
  for (const name of Object.keys(steps)) visit(name, []);
}

async function checkCron({ cron, timezone }: { cron: string; timezone?: string }, complain: Complain): Promise<void> {
  const { Cron } = await import("croner");
  try {
    // Croner would read a text with a colon as one date.
    if (cron.includes(":") || !new Cron(cron).nextRun()) throw new Error("it names no time that recurs");
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: |\.$/g, "");
    complain(["cron"], `cron is not valid: ${cause}. Write minute, hour, day, month and weekday, like "*/5 * * * *".`);
  }
  try {
    if (timezone !== undefined) new Intl.DateTimeFormat("en", { timeZone: timezone });
  } catch {
    complain(
      ["timezone"],
      `There is no time zone "${timezone}". ${suggest(timezone ?? "", Intl.supportedValuesOf("timeZone"))}`,
    );
  }
}

function textsIn(part: unknown, path: Path = []): [Path, string][] {
  if (typeof part === "string") return [[path, part]];
  return Object.entries(part ?? {}).flatMap(([key, inner]) => textsIn(inner, [...path, key]));
}
