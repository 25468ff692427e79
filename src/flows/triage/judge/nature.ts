// What a failure is about, as far as its own words and paths tell.
import type { ChangedFile } from "../../../github/pulls.ts";
import type { Failure } from "../../../logs/failure.ts";

const PULL_CHECK_NAME =
  /change-?log|changeset|release[ -]notes?|(?<![a-z])(?:title|labels?|dco|cla|danger|milestone|policy)(?![a-z])|commit-?lint|semantic[ -]p|conventional/i;
const PULL_CHECK_ERROR =
  /\b(?:pull request|PR)\b|change-?log|changeset|news fragment|signed-off-by|commit message|\b(?:the|a|no|missing|required) (?:title|labels?|milestone)\b/i;
const DOCUMENT = /\.(?:md|rst|adoc)$|^(?:LICEN[SC]E|AUTHORS|NOTICE)[^/]*$|^docs?\/.*\.(?:txt|png|jpg|svg)$/i;

/** No format gave it a test or a place, so its error may be a script's last word on any number of faults. */
export function isVague({ isTest, place, tool, category }: Failure): boolean {
  return !isTest && !place && !(tool && category === "dependency");
}

/** The job ran past its time limit. */
export function isTimeout({ category, isGuess }: Failure): boolean {
  return category === "timeout" && Boolean(isGuess);
}

/** Whether it says enough to be known again in another log. A timeout does if the log names the test that hung. */
export function isTelling(failure: Failure): boolean {
  return isTimeout(failure) ? failure.subject !== undefined : !failure.isGuess && failure.error !== "";
}

/** Whether it checks the pull request itself: its title, labels, commit messages or changelog entry. */
export function checksThePull(failure: { error: string; isTest: boolean; hasPlace: boolean }, jobName: string) {
  if (failure.isTest || failure.hasPlace) return /change-?log|\b(?:pr|pull request)[ -](?:title|label)/i.test(jobName);
  return PULL_CHECK_NAME.test(jobName) || PULL_CHECK_ERROR.test(failure.error);
}

export function testFileOf({ isTest, subject }: Failure): string | undefined {
  return isTest ? subject?.match(/^(\S+\.\w+)(?:::| [>›] )/)?.[1] : undefined;
}

/** Whether `files` hold the test's own file, or else the file in which it failed. */
export function editsTheTest(files: ChangedFile[], failure: Failure): boolean {
  const own = testFileOf(failure) ?? failure.place?.path;
  return files.some(({ path }) => path === own || path.endsWith(`/${own}`));
}

/** Whether `files` hold one that the failure names, or the code that such a test is named after. */
export function touches(files: ChangedFile[], failure: Failure): boolean {
  const stems = [testFileOf(failure), failure.place?.path].flatMap((path) => (path ? stemOf(path) : []));
  return files.some(({ path }) => stems.includes(stemOf(path)));
}

export function isDocument({ path }: ChangedFile): boolean {
  return DOCUMENT.test(path);
}

export function areOnlyDocuments(files: ChangedFile[], failure: Failure): boolean {
  return files.length > 0 && files.every(isDocument) && !editsTheTest(files, failure);
}

/** `tests/test_cart.py`, `cart.spec.ts`, `CartTest.java` and `src/cart.py` all give "cart". */
function stemOf(path: string): string {
  const [name = ""] = path.slice(path.lastIndexOf("/") + 1).split(".");
  return name.replace(/^test_|_(?:test|spec)$|Tests?$/, "").toLowerCase();
}
