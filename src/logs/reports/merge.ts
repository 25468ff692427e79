import type { Failure } from "../failure.ts";

/** One list, in which a test that both a log and a report name stands once, as the log has it. */
export function mergeFailures(fromLog: Failure[], fromReport: Failure[]): Failure[] {
  if (fromReport.length === 0) return fromLog;
  const findLogged = finder(fromLog.filter(({ isTest }) => isTest));
  const twins = new Map<Failure, Failure>();
  const others = fromReport.filter((reported) => {
    const logged = findLogged(reported);
    if (!logged) return true;
    const twin = twins.get(logged) ?? reported;
    twins.set(logged, twin);
    // A test's further error, such as its teardown's, may be only in the report.
    const isInLog = () => fromLog.some(({ error }) => error.includes(reported.error.slice(-40)));
    return twin.error !== reported.error && twin.subject === reported.subject && !isInLog();
  });
  const hasFailedTest = fromReport.some(({ passedOnRetry }) => !passedOnRetry);
  const logged = fromLog
    // Where no format knows the runner, the report tells the same failure better.
    .filter(({ tool, category }) => tool || !hasFailedTest || (category !== "test" && category !== "unknown"))
    .filter(({ isWrapper }) => !isWrapper || !hasFailedTest)
    .map((failure) => completed(failure, twins.get(failure)));
  return [...logged, ...others].sort((a, b) => Number(a.passedOnRetry) - Number(b.passedOnRetry));
}

/** Whether a report's `passed` names this test, as a log or a report spells it. A name that fits two tests does not count. */
export function isPassedInReport(subject: string, passed: string[]): boolean {
  const [words = ""] = endingsOf({ subject });
  const lastWord = words.slice(words.lastIndexOf(" ") + 1);
  const names = new Set(
    passed.filter((name) => name.includes(lastWord)).map((name) => endingsOf({ subject: name })[0]),
  );
  const alike = [...names].filter((name) => name?.endsWith(` ${words}`) || words.endsWith(` ${name}`));
  return names.has(words) || alike.length === 1;
}

/** The identity stays the log's, because earlier runs are compared by their logs. */
function completed(logged: Failure, reported: Failure | undefined): Failure {
  if (!reported) return logged;
  const isCut = logged.error === "" || logged.error.endsWith("...");
  const { error, cause, advice = logged.advice } = isCut && reported.error ? reported : logged;
  return { ...logged, error, cause, advice, place: logged.place ?? reported.place };
}

/** A log and a report spell a test's path differently, and either may leave out its start. */
function finder(logged: Failure[]): (reported: Failure) => Failure | undefined {
  const whole = new Map<string, Failure>();
  const ending = new Map<string, Failure>();
  const byError = new Map<string, Failure>();
  for (const failure of logged) {
    const endings = endingsOf(failure);
    whole.set(endings[0] ?? "", failure);
    for (const words of endings) ending.set(words, failure);
    byError.set(lastWordAndError(failure), failure);
  }
  return (reported) => {
    const endings = endingsOf(reported);
    const shorter = () => endings.map((words) => whole.get(words)).find(Boolean);
    return ending.get(endings[0] ?? "") ?? shorter() ?? byError.get(lastWordAndError(reported));
  };
}

/** The words of a name, then those less the first, and so on. */
function endingsOf({ subject = "" }: Pick<Failure, "subject">): string[] {
  const words = subject.replace(/\.(?:py|[cm]?[jt]sx?|rb|php)\b/g, "").match(/[\p{L}\p{N}_]+/gu) ?? [];
  return words.map((_, at) => words.slice(at).join(" "));
}

function lastWordAndError(failure: Failure): string {
  return `${endingsOf(failure).at(-1)} ${failure.place?.line} ${failure.error.replace(/^[\w.]+: /, "").slice(0, 40)}`;
}
