// The next step is the remedy that the log states, or else the one that the error implies.
import { oneLine } from "../core/report/inert.ts";
import type { Failure } from "./failure.ts";
import { ABOUT_PULL_REQUEST } from "./fallback/category.ts";
import { wordsOf } from "./fallback/wording.ts";
import { FAULTS } from "./infrastructure.ts";
import type { Marked } from "./mark.ts";
import { changesOutside } from "./step-command.ts";
import type { FailedStep } from "./steps.ts";

/** A sentence that tells the reader to change something. */
const STATED =
  /(?:^\W{0,4}|[.;!] |\b(?:hint|help|fix|tip|solution): )((?:(?:Please|You (?:need to|must|should|may need to)|Try(?: to)?|To (?:fix|resolve|update)\b[^,:]{0,40}[,:]) (?:re-?)?(?:run(?:ning)?|upgrad|updat|install|add|set|us[ei]|remov|renam|commit|rebas|regenerat|enabl|specify|provid|pass|bump|mak)|(?:Run|Use) [`'"]|Run (?:make|npm|pnpm|yarn|go|cargo|\.\/)|(?:Upgrade|Update|Install|Add|Set|Remove|Rename|Regenerate|Bump) (?:the|it|a|an|to|your|them)\b).{3,250})/i;
/** What a tool says after any failure, and what nobody should paste because a log says so. */
const NO_REMEDY =
  /--(?:stacktrace|verbose|debug|info|scan|help|trace|force|no-verify)|BACKTRACE|\b(?:logs?|report|issue|again|details|more info\w*|curl|wget|eval|rm)\b|https?:|npm (?:fund|audit)|\| *\w*sh\b/i;
const WITHIN_LINES = 6;

/** The first row that matches counts. `$1` is the name that the pattern found. */
// biome-ignore format: a table reads best with one row on each line
const IMPLIED: [RegExp, string][] = [
  [ABOUT_PULL_REQUEST, "Change the pull request as this check asks. It judges the pull request itself, and not whether the code works."],
  [/ENEEDAUTH|\bnot logged in|requires you to be logged in|authentication (?:is )?required/i, "Give the job a token for that service, from a secret. A run for a fork or for Dependabot gets none."],
  [/(?:\b|_)(?:token|secret|api[ _-]?key|private[ _-]?key|credentials?|password)s?\b.{0,100}\b(?:required|missing|not (?:set|found|provided|valid)|empty|invalid|expired)|\b(?:missing|no|invalid|empty|expired|set (?:a|the)|check the)\b.{0,50}(?:(?:access|auth|api|github)[ _-]token|_TOKEN|secret|api[ _-]?key|credentials?)\b/i, "Check that the secret which this step needs exists and is current. A run for a fork or for Dependabot gets none."],
  [/\bnot authori[sz]ed|\bunauthori[sz]ed|Access ?Denied|\(publickey|\b40[13]\b.{0,20}(?:forbidden|unauth)|(?:status|HTTP|answered)\W{1,3}40[13]\b|authentication failed|(?:not have|insufficient) (?:\w+ )?permissions?/i, "Give the account that this step uses the access that the error names, or renew its credential."],
  [/\b([A-Z][A-Z\d]{1,30}_[A-Z\d_]{1,60})\W{0,2} ?(?:(?:environment variable )?(?:is not set|not set|is required|must be set|is not defined|is missing)|unbound variable|parameter (?:null or )?not set)/, "Set `$1` for this step."],
  [/(?:No module named|Cannot find (?:module|package)) '([\w@][\w@/-]{0,80})'/, "Declare the package that provides `$1` as a dependency, and install it before this step."],
  [/(?:Could NOT find|provided by|shared libraries:|cannot find -l) ?"?([\w.+-]{1,60})/, "Install `$1` and its development files in an earlier step, or say where they are."],
  [/([\w.+-]{1,60})"?: (?:command not found|executable file not found)/, "Install `$1` in an earlier step, or add its folder to `PATH`."],
  [/EBADENGINE|Unsupported engine|engine "\w+" is incompatible|requires (?:a different Python|(?:Python|Node\S*|ruby|rustc|Java|CMake) (?:version )?[>\d])|UnsupportedClassVersion|or (?:higher|later|newer) is required/i, "Set up the version that the error asks for, in an earlier step."],
  [/No matching (?:distribution|version)|no matching package|Could not find (?:artifact|gem)|unknown revision/, "Ask for a name and version that the registry has, for this platform."],
  [/ERESOLVE|conflicting requirements|No solution found|version solving failed|failed to select a version/, "Change one of the requirements that the error names, so that one version meets them all."],
  [/(?:checksum|hash|sha\d*) mismatch|checksums? did NOT match|EINTEGRITY/i, "Find out why the file differs. If the new one is right, update the recorded checksum."],
  [/cannot publish over|version.{0,40} already (?:exists|published)|tag.{0,60} already exists/i, "Raise the version: that one has been published."],
  [/certificate (?:has expired|verify failed|signed by unknown)|self.signed certificate/i, "Renew that certificate, or give the job the authority that signed it."],
  [/EADDRINUSE|address already in use|port is already allocated/i, "Stop what holds that port, or use another."],
  [/^(?!.*(?:index|registry|request to)).*(?:ECONNREFUSED|connection refused)/i, "Start that service before this step, and wait until it accepts connections."],
  [/out of memory|OutOfMemoryError/i, "Use less memory, with fewer parallel jobs for instance, or raise the limit."],
  [/(?:status|HTTP|error)\W{1,3}404\b|(?:\b404|HttpError)\W{1,3}Not Found/i, "Correct the name or address that is requested: the server has nothing there."],
  [/Missing script: "?([\w:.-]{1,60})/, "Add the script `$1` to package.json, or correct its name."],
  [/Permission denied|EACCES/, "Give the job's user access to that path, or use one in the workspace."],
  [/No such file or directory|ENOENT/, "Correct that path, or have an earlier step make the file."],
];

/** Less exact, so these count only where no command repeats the failure. */
// biome-ignore format: a table reads best with one row on each line
const ROUGH: [RegExp, string][] = [
  [/\b(?:undefined|undeclared|unknown|unrecogni[sz]ed|unresolved|no such)\b[\w :]{0,30}["'`‘]([^"'`’\s]{1,60})/i, "Define `$1`, or correct its name where it is used."],
  [/(?:\bmissing\b[\w :]{0,30}["'`‘]|KeyError: ')([^"'`’\s]{1,60})/i, "Add `$1` where the error says that it is missing."],
  [/["'`‘]([^"'`’\s]{1,60})["'`’] (?:is |was )?(?:not found|not defined|undefined|missing|required|does not exist)/i, "Add `$1`, or correct its name where it is used."],
  [/([\w/-]{0,60}[./][\w./-]{1,60}) (?:lacks|has no|is missing) /, "Add what `$1` lacks, and commit it."],
  [/([\w/-]{0,60}[./][\w./-]{1,60}),? (?:which )?does not exist/, "Create `$1`, or correct what refers to it."],
  [/\bdiffers|mismatch|does not match|\bdrift/i, "Decide which of the two that differ is right, and update the other."],
  [/\bduplicate|already exists/i, "Remove or rename one of the two that clash."],
  [/\bexceed|too (?:large|big|long|many)|over (?:the )?(?:budget|limit)/i, "Bring it under the limit that the error gives, or raise the limit."],
  [/out.of.(?:date|sync)| stale\b|not up.to.date/i, "Regenerate what the error names, and commit the result."],
  [/(?:status|HTTP|answered)\W{1,3}4(?:00|09|22)\b/i, "The service refused what this step sent. Correct the request: a rerun would send the same."],
];

interface Setting {
  step: FailedStep;
  /** The step's own, if it may be offered. */
  command?: string;
  /** The lines in which to look for a remedy. */
  own: Marked[];
}

/** For a failure whose tool gave neither a command nor advice. Undefined when the command or the place says enough. */
export function remedyFor(failure: Failure, { step, command, own }: Setting): string | undefined {
  const { error, category, isTest, place } = failure;
  // The verdict gives the next step for a fault of the infrastructure.
  if (isTest || FAULTS.some(([, pattern]) => pattern.test(error))) return undefined;
  const isInCode = category === "test" || (place && (category === "compile" || category === "lint"));
  const remedy = isInCode
    ? undefined
    : (statedRemedy(failure, own) ?? impliedBy(error, command ? IMPLIED : [...IMPLIED, ...ROUGH]));
  if (remedy || command || place || category === "compile") return remedy;
  if (step.script?.some(changesOutside))
    return "Mend what the error names, and rerun the job. This step publishes, deploys or changes a service, so do not repeat it by hand.";
  if (category === "timeout")
    return "See what the step was waiting for. If that was only slow, rerun it or allow more time.";
  if (!step.action) return undefined;
  if (category === "lint" || category === "test") return `Mend what \`${step.action}\` reports below, and push again.`;
  if (/^docker\/(?:build-push|bake)-action/.test(step.action))
    return "Build the image with `docker build`, which stops at the same instruction.";
  return `Check what the workflow gives \`${step.action}\`, and look this error up in that action's documentation.`;
}

function statedRemedy({ lines }: Failure, own: Marked[]): string | undefined {
  const [first, last] = [lines[0]?.number ?? 0, lines.at(-1)?.number ?? 0];
  const said = own
    .filter(({ number, isSystem }) => !isSystem && number >= first && number <= last + WITHIN_LINES)
    .filter(({ noise }) => noise !== "routine" && noise !== "advice")
    .map((line, at, all) => STATED.exec(sentenceAt(all, at, line))?.[1])
    .find((text) => text && !NO_REMEDY.test(text) && !changesOutside(text) && !/[:,]$/.test(text));
  return said && `The log says: ${oneLine(said).replace(/(?<![.!?])$/, ".")}`;
}

/** A line, and the next if the sentence goes on there. */
function sentenceAt(lines: Marked[], at: number, line: Marked): string {
  const next = lines[at + 1];
  const goesOn = next && /(?::|\b(?:with|or|and|to|set|the|run))$/.test(line.message);
  return `${wordsOf(line).slice(0, 600)}${goesOn ? ` ${next.message}` : ""}`;
}

function impliedBy(error: string, rows: [RegExp, string][]): string | undefined {
  const [pattern, remedy] = rows.find(([row]) => row.test(error)) ?? [];
  return remedy?.replace("$1", () => pattern?.exec(error)?.[1] ?? "");
}
