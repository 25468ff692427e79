/** `${{ name }}`: a slot, `env.NAME`, `alert.labels.NAME`, a value that only `with` may use, or in a toolset `settings.NAME`. */
const PLACEHOLDER = /\$\{\{([^{}]*)\}\}/g;

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  /** Of the alert that is being looked into. */
  labels?: Record<string, string>;
  /** What else `with` may use, by placeholder: `alert.startsAt`, `checks.disk.value`. */
  facts?: Map<string, string>;
}

export type Filled = { text: string } | { missing: string };

export function placeholdersIn(template: string): string[] {
  return (template.match(PLACEHOLDER) ?? []).map((placeholder) => placeholder.slice("${{".length, -"}}".length).trim());
}

/** Replaces placeholders in one pass, so what is put in is never expanded again. Those with no value stay. */
export function replacePlaceholders(template: string, lookUp: (name: string) => string | undefined): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => lookUp(name.trim()) ?? whole);
}

/** Fills every placeholder, or gives a sentence about the first that has no value. */
export function fillTemplate(template: string, around: Surroundings, slots = new Map<string, string>()): Filled {
  const lookUp = (name: string) => slots.get(name) ?? lookAround(name, around);
  const absent = placeholdersIn(template).find((name) => lookUp(name) === undefined);
  if (absent === undefined) return { text: replacePlaceholders(template, lookUp) };
  const [variable, label] = [variableOf(absent), labelOf(absent)];
  if (variable) return { missing: `The variable ${variable} is not set.` };
  return { missing: label ? `No alert gives the label ${label}.` : `There is no value for ${absent}.` };
}

export function variableOf(placeholder: string): string | undefined {
  return placeholder.match(/^env\.(\w+)$/)?.[1];
}

export function labelOf(placeholder: string): string | undefined {
  return placeholder.match(/^alert\.labels\.(\S+)$/)?.[1];
}

export function isOfAlert(placeholder: string): boolean {
  return /^alert\.(startsAt|(labels|annotations)\.\S+)$/.test(placeholder) || isOfSubject(placeholder);
}

/** What an alert is about, whichever label says so. */
export function isOfSubject(placeholder: string): boolean {
  return /^alert\.subject\.(kind|name|namespace|pod|mount|unit|job|instance)$/.test(placeholder);
}

/** `checks.disk.value`: what an earlier entry picked. `checks.disk.member`: the name of a thing that it found failing. */
export function earlierOf(placeholder: string) {
  const [, section, name = "", part] = placeholder.match(/^(checks|gather)\.(.+)\.(value|member)$/) ?? [];
  return section ? { section: section as "checks" | "gather", name, part } : undefined;
}

function lookAround(name: string, { env, labels = {}, facts }: Surroundings): string | undefined {
  const variable = variableOf(name);
  const label = labelOf(name);
  if (variable && Object.hasOwn(env, variable)) return env[variable] || undefined;
  return label && Object.hasOwn(labels, label) ? labels[label] : facts?.get(name);
}
