// The remedy that an error's own words imply, in any tool.
import { ABOUT_PULL_REQUEST } from "./fallback/category.ts";

/** The first row that matches counts. `$1` is the name that the pattern found. */
type Remedies = [pattern: RegExp, remedy: string][];

/** No command repeats these elsewhere, and they hold even where a test or a compiler ran into them. */
// biome-ignore format: a table reads best with one row on each line
export const NOT_INSTALLED: Remedies = [
  [/(?:No module named '|Cannot find (?:module|package) '|cannot load such file -- (?!lib\/|app\/)|Can't locate (?=\S{1,80} in @INC)|no package called ['‘])([\w@][\w@/-]{0,80}(?:\.pm)?)(?=['’ ]|$)/, "Declare the package that provides `$1` as a dependency, and install it before this step."],
  [/(?:Could NOT find|file provided by|shared libraries:|cannot find -l|No package(?= ')|system library) ?["'`]?([\w.+-]{1,60})/, "Install `$1` and its development files in an earlier step, or say where they are."],
  [/([\w.+-]{1,60})["']?(?:: command not found|: executable file not found| is not recognized as)|(?:Failed to spawn: |no such command: |spawn (?=\S{1,60} ENOENT)|Could not find (?=`[^`]{1,60}`\. Install))`?([\w.+-]{1,60})/, "Install `$1` in an earlier step, or add its folder to `PATH`."],
  [/([\w./+-]{1,60}\.h(?:pp)?)'?:? (?:No such file|file not found)/, "Install the development package that provides `$1` in an earlier step, or correct the `#include`."],
];

// biome-ignore format: a table reads best with one row on each line
const LACKING: Remedies = [
  ...NOT_INSTALLED,
  [/\b([A-Z][A-Z\d]{1,30}_[A-Z\d_]{1,60})\W{0,2} ?(?:environment variable is not defined|(?:environment variable )?(?:is not set|not set|is required|must be set|is missing)|unbound variable|parameter (?:null or )?not set)/, "Set `$1` for this step."],
];

/** These say more than a command that repeats the failure. */
// biome-ignore format: a table reads best with one row on each line
export const EXACT: Remedies = [
  [ABOUT_PULL_REQUEST, "Change the pull request as this check asks. It judges the pull request itself, and not whether the code works."],
  [/cannot publish over|version.{0,40} already (?:exists|published)|tag.{0,60} already exists/i, "Raise the version: that one has been published."],
  [/ENEEDAUTH|\bnot logged in|requires you to be logged in|authentication (?:is )?required/i, "Give the job a token for that service, from a secret. A run for a fork or for Dependabot gets none."],
  [/(?:\b|_)(?:token|secret|api[ _-]?key|private[ _-]?key|credentials?|password)s?\b.{0,100}\b(?:required|missing|not (?:set|found|provided|valid)|empty|invalid|expired)|\b(?:missing|no|invalid|empty|expired|set (?:a|the)|check the)\b.{0,50}(?:(?:access|auth|api|github)[ _-]token|_TOKEN|secret|api[ _-]?key|credentials?)\b/i, "Check that the secret which this step needs exists and is current. A run for a fork or for Dependabot gets none."],
  ...LACKING,
  [/not authorized to perform:? ([\w:]{1,60})/, "Allow `$1` in the policy of the role that this step uses."],
  [/\bnot authori[sz]ed|\bunauthori[sz]ed|Access ?Denied|denied: requested access|\(publickey|\b40[13]\b.{0,20}(?:forbidden|unauth)|(?:status|HTTP|error|answered)\W{1,3}40[13]\b|authentication failed|(?:not have|insufficient) (?:\w+ )?permissions?/i, "Give the account that this step uses the access that the error names, or renew its credential."],
  [/EBADENGINE|Unsupported engine|engine "\w+" is incompatible|requires (?:a different Python|(?:Python|Node\S*|ruby|rustc|Java|CMake) (?:version )?[>\d])|UnsupportedClassVersion|release version \d+ not supported|invalid (?:target|source) release|not in the allowed range|requires go >=|or (?:higher|later|newer) is required/i, "Set up the version that the error asks for, in an earlier step."],
  [/No matching (?:distribution|version)|no matching package|Could not find (?:artifact|gem)|unknown revision|Unable to locate package/, "Ask for a name and version that the registry has, for this platform."],
  [/ERESOLVE|conflicting requirements|No solution found|version solving failed|not find compatible versions|is to be installed|failed to select a version/, "Change one of the requirements that the error names, so that one version meets them all."],
  [/(?:checksum|hash|sha\d*) mismatch|(?:check|md5|sha\d{1,3})sums? did NOT match|not match the hashes|EINTEGRITY/i, "Find out why the file differs. If the new one is right, update the recorded checksum."],
  [/certificate (?:has expired|verify failed|signed by unknown)|self.signed certificate/i, "Renew that certificate, or give the job the authority that signed it."],
  [/balance is too low|insufficient.(?:quota|credits?|funds)|Payment Required|trial has (?:ended|expired)/i, "Add credit to the account that this step uses, or change its plan."],
  [/ENOTFOUND|no such host|Name or service not known/, "Correct that host's name, or check that the runner can resolve it."],
  [/EADDRINUSE|address already in use|port is already allocated/i, "Stop what holds that port, or use another."],
  [/^(?!.*(?:index|registry|request to)).*(?:ECONNREFUSED|connection refused|Couldn't connect to server)/i, "Start that service before this step, and wait until it accepts connections."],
  [/out of memory|OutOfMemoryError/i, "Use less memory, with fewer parallel jobs for instance, or raise the limit."],
  [/(?:status|HTTP|error)\W{1,3}4(?:04|10)\b|(?:\b404|HttpError)\W{1,3}Not Found/i, "Correct the name or address that is requested: the server has nothing there."],
  [/(?:status|HTTP|error|answered)\W{1,3}413\b|Entity Too Large/i, "Send less in one request, or raise the server's limit on its size."],
  [/(?:status|HTTP|error|answered)\W{1,3}5\d\d\b/i, "Read that service's own log for the time of this step: the fault is on its side of the request."],
  [/(?:status|HTTP|error|answered)\W{1,3}4(?:00|09|22)\b/i, "The service refused what this step sent. Correct the request: a rerun would send the same."],
  [/Missing script: "?([\w:.-]{1,60})/, "Add the script `$1` to package.json, or correct its name."],
  [/No rule to make target ['`]([^'\s]{1,100})'/, "Commit `$1` or add a rule that makes it. If it is gone, take it out of the Makefile."],
  [/(?:un(?:known|recogni[sz]ed|expected)|no such|invalid) (?:option|flag|argument)s?:? ['"`]?(--?[\w-]{1,60})/i, "Correct or remove `$1`, or pin a version of the tool that takes it."],
  [/Remote branch (\S{1,100}) not found/, "Name a branch that exists: `$1` has been deleted, or is in a fork."],
  [/undefined (?:reference to|symbol:)|unresolved external symbol/, "Define that symbol, or link the library or object file that does."],
  [/\bcoverage\b.{0,80}(?:threshold|below|less than|not (?:met|reached)|minimum)/i, "Add tests for the lines that are not covered, or lower the threshold."],
  [/Permission denied|EACCES/, "Give the job's user access to that path, or use one in the workspace."],
  [/No such file or directory|ENOENT|file or directory not found|Cannot find (?:path|source file)/, "Correct that path, or have an earlier step make the file."],
];

/** These say more than the step's whole script, or a place alone. */
// biome-ignore format: a table reads best with one row on each line
export const ROUGH: Remedies = [
  [/vulnerab|\b(?:CVE|GHSA|RUSTSEC)-\w/i, "Upgrade that package to a version with the fix, or record an exception for the advisory."],
  [/lock ?file|\.lock\b/i, "Have the package manager write the lock file again, and commit it."],
  [/\b(?:broken|dead|external|unresolved) links?\b|\blinks?\b.{0,100}\b(?:broken|dead|40[34])\b/i, "Correct or remove that link, or have the checker skip it."],
  [/\bno tests? (?:files? )?(?:were |was )?(?:found|ran|collected)/i, "Correct the path or the pattern by which the runner looks for tests."],
  [/breaking changes?|requires new (?:major|minor) version/i, "Restore what the change takes from the public interface, or raise the version."],
  [/(?:licen[cs]e|copyright) headers?/i, "Add the project's licence header to that file."],
  [/uncommitted|\bdirty\b|untracked files|(?:tree|directory) is not clean/i, "Commit the files that this step changes, or add them to `.gitignore`."],
  [/is a misspelling of "(\w{1,40})"/, "Write `$1` there, or add the word to the checker's dictionary."],
  [/not (?:\w{1,12} )?formatted|formatting (?:issues|violations|errors)|trailing (?:white)?space/i, "Run the project's formatter on that file, and commit the result."],
  [/\bunused\b|(?:never|but not) (?:used|read)\b|\bis redundant/i, "Remove what the error calls unused, or use it."],
  [/deprecated|is obsolete|no longer (?:supported|available|exists)|(?:has been|was) removed/i, "Move to what has replaced it, or pin the last version that has it."],
  [/NullPointer|NullReference|nil (?:pointer|map)|of (?:undefined|null)\b|'NoneType'|for nil\b|on a `None`/, "Find why that value is empty there, and set it or handle its absence."],
  [/(?:cannot import name|has no (?:attribute|(?:exported )?member(?: named)?)|not provide an export named) ["'‘]([\w.]{1,60})|(\w{1,60}) is not a member of/, "Correct the name `$1`, or use a version of that code which has it."],
  [/(?:cannot find symbol: \w{1,10}|not in scope:|undefined:) ([\w.]{1,60})|['‘](\w{1,60})['’] (?:undeclared|could not be found)/, "Define or import `$1`, or correct its name."],
  [/\b(?:undefined|undeclared|unknown|unrecogni[sz]ed|unresolved|no such)\b[\w :]{0,30}["'`‘]([^"'`’\s]{1,60})/i, "Correct the name `$1`, or define it."],
  [/(?:\bmissing\b[\w :]{0,30}["'`‘]|KeyError: ')([^"'`’\s]{1,60})/i, "Add `$1` where the error says that it is missing."],
  [/["'`‘]([^"'`’\s]{1,60})["'`’] (?:is |was )?(?:not found|not defined|undefined|missing|required|does not exist)/i, "Add `$1`, or correct its name where it is used."],
  [/([\w/-]{0,60}[./][\w./-]{1,60}) (?:lacks|has no|is missing) /, "Add what `$1` lacks, and commit it."],
  [/([\w/-]{0,60}[./][\w./-]{1,60}),? (?:which )?does not exist/, "Create `$1`, or correct what refers to it."],
  [/index.{0,30}out.?of.?(?:bounds|range)/i, "Find why the list is shorter than the code expects, or check its length first."],
  [/incompatible types|mismatched types|not assignable to|cannot (?:be converted|convert)|n't match (?:expected )?type/i, "Convert the value to the type that the error asks for, or change the declaration."],
  [/(?:pars(?:e|ing)|invalid|\bin) (JSON|YAML|TOML|XML)\b/i, "Correct the $1 that is read there, at the position that the error gives."],
  [/Segmentation fault|SIGSEGV|access violation/i, "Run that program under a debugger or AddressSanitizer, to get the stack of the crash."],
  [/\bregress/i, "Compare that measure with the base branch's. If the change is meant, update the expected value."],
  [/\bdiffers|does not apply|mismatch|does not match|\bdrift/i, "Decide which of the two that differ is right, and update the other."],
  [/\bduplicate|already exists/i, "Remove or rename one of the two that clash."],
  [/syntax ?error|invalid syntax|parse error/i, "Correct the syntax there, or use a version of the language that accepts it."],
  [/\bexceed|too (?:large|big|long|many)|(?:over|above) (?:the )?(?:budget|limit)|more than the/i, "Bring it under the limit that the error gives, or raise the limit."],
  [/out.of.(?:date|sync)| stale\b|not up.to.date/i, "Regenerate what the error names, and commit the result."],
  [/not (?:allowed|permitted|on the (?:allow|white))|\b(?:disallowed|banned|prohibited)\b/i, "Replace what the check forbids, or add an exception for it."],
  [/["'`]([^"'`\s]{1,60})["'`] is (?:not a valid|invalid)|\b[Ii]nvalid [\w :]{1,30}["'`]([^"'`\s]{1,60})/, "Replace `$1` with a value that is valid there."],
  [/\bnot supported|\bunsupported\b|\bincompatible\b/i, "Use a version or a value that is supported, or upgrade the tool that refuses it."],
  [/ [[(]((?:-W)?[\w@]{1,40}[/=-][\w/=.-]{1,60})[\])]$| \[([A-Z]?[a-z]{1,20}[A-Z]\w{1,40})\]$/, "Change it to meet the rule `$1`, or turn that rule off there."],
  [/(\w{1,40}[./_-][\w./-]{1,60})(?: executable)? (?:is missing|not found|is required)|: ([\w.-]{1,60}) was not found/, "Provide `$1` before this step, or correct its name."],
  [/\b(?:must|should|needs? to|has to) ((?:not )?(?:be|have|contain|match|start|end|include) [\w ,-]{1,80}\w)(?=\.?$|\. )/, "Change what the error names: it must $1."],
];

/** What a test compares may hold any words. */
export const COMPARES = /assert|expect/i;

export function remedyForTest(error: string): string | undefined {
  return COMPARES.test(error) ? undefined : impliedBy(error, LACKING);
}

export function impliedBy(error: string, remedies: Remedies): string | undefined {
  const [pattern, remedy] = remedies.find(([row]) => row.test(error)) ?? [];
  return remedy?.replace("$1", () => pattern?.exec(error)?.slice(1).find(Boolean) ?? "");
}
