import { join } from "shlex";
import { type Failure, keepEnds } from "./failure.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { commandIn } from "./folder.ts";

/** Failures that share a cause. The first stands for them all. */
export interface FailureGroup {
  /** Differs from that of every other group of the same call. */
  fingerprint: string;
  failures: [Failure, ...Failure[]];
  /** What failed and why, in one line. */
  headline: string;
  /** A command that repeats the first failure, or mends them all. */
  reproduce?: string;
}

type Members = FailureGroup["failures"];

/** An exception that is raised in more places than this comes from something that they share. */
const MAX_PLACES = 5;
/** Among more tests than this, the name of one says nothing of the cause. */
const FEW_TESTS = 10;
const MAX_MENDED_FILES = 20;
const MAX_MENDED_FOLDERS = 5;
const MAX_HEADLINE_CHARS = 400;

/** In the order of each group's first failure, except that a larger group comes before smaller ones of its category. */
export function groupFailures(failures: Failure[]): FailureGroup[] {
  const shared = sharedErrors(failures);
  const causeOf = ({ cause, identity, error }: Failure) => (cause === identity && shared.get(error)) || cause;
  const groups = [...groupBy(failures, causeOf)].flatMap(([cause, members]) => byPlace(cause, members));
  const sorted = [...groupBy(groups, ({ failures: [first] }) => first.category).values()].flatMap((same) =>
    // A compiler's later errors often follow from its first, however many they are.
    same[0].failures[0].isTest ? same.sort((a, b) => b.failures.length - a.failures.length) : same,
  );
  return sorted.map((group) => ({
    ...group,
    headline: headlineOf(group.failures),
    reproduce: commandFor(group.failures),
  }));
}

/** Such as "tests/test_cart.py::test_total: assert 4 == 3", or "200 tests: KeyError: 'dsn' in conftest.py:12". */
export function headlineOf([first, ...others]: Members): string {
  const { subject, error, place, isTest } = first;
  const subjects = new Set([subject, ...others.map((other) => other.subject)]).size;
  const at = place && `${place.path}:${place.line}`;
  if (isTest && subjects > 1) {
    const isShared = at && others.every(({ place: other = place }) => `${other.path}:${other.line}` === at);
    const example = subjects <= FEW_TESTS && subject ? ` (first: ${keepEnds(subject, 120)})` : "";
    const where = isShared ? ` in ${at}` : example;
    return keepEnds(`${subjects} tests: ${error}${where}`, MAX_HEADLINE_CHARS);
  }
  const what = !isTest && at && (!subject || subject === place.path) ? at : subject;
  if (!what || (subjects === 1 && error.includes(what) && what.length > 3)) return error;
  const all = keepEnds(what, 160) + (subjects > 1 ? ` and ${subjects - 1} more` : "");
  return error ? `${all}: ${keepEnds(error, MAX_HEADLINE_CHARS - all.length - 2)}` : `${all} failed`;
}

/** Go and others report any error as a failed assertion. One that compares nothing, and fails many tests alike, is one cause. */
function sharedErrors(failures: Failure[]): Map<string, string> {
  const isShared = ([error, members]: [string, Members]) =>
    members.length > FEW_TESTS &&
    !/assert|expect|\b(?:got|want|should|equal)\b|[!=]=/i.test(error) &&
    /\S \S/.test(error);
  const byError = groupBy(
    failures.filter(({ isTest }) => isTest),
    ({ error }) => error,
  );
  return new Map([...byError].filter(isShared).map(([error]) => [error, fingerprintOf({ error })]));
}

/** One exception in two places is two causes. The fingerprint takes the file, but no line, since lines move. */
function byPlace(cause: string, members: Members): Pick<FailureGroup, "fingerprint" | "failures">[] {
  const [first] = members;
  if (!first.isTest || first.identity === cause) return [{ fingerprint: cause, failures: members }];
  // A summary, or a huge log that was not kept whole, gives some tests no place.
  const usual = members.find(({ place }) => place)?.place;
  const places = [...groupBy(members, ({ place = usual }) => `${place?.path}:${place?.line}`).values()];
  if (places.length > MAX_PLACES) return [{ fingerprint: cause, failures: members }];
  const files = places.map(([{ place = usual }]) => place?.path);
  return places.map((failures, at) => {
    const nth = files.slice(0, at).filter((file) => file === files[at]).length;
    const subject = `${files[at] ?? ""}${nth > 0 ? ` ${nth + 1}` : ""}`;
    return { fingerprint: fingerprintOf({ subject, error: first.error }), failures };
  });
}

function commandFor([first, ...others]: Members): string | undefined {
  if (!first.mend) return first.reproduce;
  const start = first.mend.slice(0, -1);
  const alike = [first, ...others].filter(({ mend }) => mend && join(mend.slice(0, -1)) === join(start));
  const commands = [...groupBy(alike, ({ folder = "" }) => folder)]
    .slice(0, MAX_MENDED_FOLDERS)
    .map(([folder, own]) => {
      const files = [...new Set(own.flatMap(({ mend = [] }) => mend.slice(-1)))];
      return commandIn(folder, [...start, ...(files.length > MAX_MENDED_FILES ? ["."] : files)]);
    });
  return commands.length === 1 ? commands[0] : commands.map((command) => `(${command})`).join(" && ");
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
