import { gzipSync } from "node:zlib";
import { clip, codeBlock, codeSpan, folded, inertMarkdown, visible } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { count, placeOf, someOf } from "../../core/report/phrases.ts";
import type { Conclusion } from "../../core/run/context.ts";
import { manifestKindOf } from "../../playbook/protected-files.ts";
import { type Change, renderDiff } from "./patch/patch.ts";
import { filesWithChangedTests } from "./patch/test-changes.ts";
import {
  type Credit,
  creditsOf,
  type Diagnosis,
  type Fix,
  type FixResult,
  type NoFix,
  type Proof,
  type Trial,
  trialsOf,
} from "./result.ts";

const OUTPUT_CHARS = 4500;

/** A result as a report. A patch has changed nothing yet, so even one that is proven is only `diagnosed`. */
export function concludeFix(result: FixResult): Conclusion {
  if (result.kind === "none") {
    const { summary, nextSteps = [] } = result.diagnosis ?? {};
    const said = summary ? [`The model says: ${summary}`, ...nextSteps.map((step) => `Next: ${step}`)] : [];
    const reason = [result.reason, ...said, ...result.tried].join("\n");
    return { outcome: result.outcome, title: "No fix", reason, checks: [] };
  }
  const { patch, unfixed = [] } = result;
  const files = patch.map(({ path }) => path);
  const shown = { files, diff: renderDiff(patch), cautions: cautionsAbout(result) };
  if (result.kind === "unproven") {
    const { doubt, trials, credits } = result;
    const fix = { ...trials[0], ...credits.at(-1), ...shown, proven: false };
    const reason = [doubt.reason, ...unfixed].join("\n");
    return { outcome: "evidence-only", title: `Not proven: a patch to ${someOf(files, 5)}`, reason, fix };
  }
  const recipes = trialsOf(result).map(({ recipe }) => recipe);
  const title = `Proven fix for ${recipes.join(", ")}: ${someOf(files, 5)}${reservationOn(result)}`;
  const fix = { ...result.proof, ...shown, basis: basisOf(result.proof), proven: true };
  return { outcome: "diagnosed", title, reason: unfixed.join("\n") || undefined, fix };
}

export function headlineOf(fix: Fix): string {
  if (fix.kind === "proven") return `Fix proven${reservationOn(fix)}`;
  const doubts = {
    "not-run": "this patch has not been run",
    "changes-tests": "this patch needs a test changed",
    "too-slow": "the check is too slow to repeat",
    "needs-network": "the check needs the network",
  };
  return `Not proven: ${doubts[fix.doubt.kind]}`;
}

/** Code that was written for one test passes it every time, so the headline must not leave that to the small print. */
function reservationOn({ copied = [] }: Fix): string {
  return copied.length > 0 ? ", but it may serve only the test" : "";
}

/** What a reviewer should look at, as sentences. */
function cautionsAbout({ patch, copied = [] }: Fix): string[] {
  const listed = (paths: string[]) =>
    someOf(
      paths.map((path) => `\`${path}\``),
      5,
    );
  const changed = (isWanted: (change: Change) => unknown) =>
    listed(patch.filter((change) => change.before && isWanted(change)).map(({ path }) => path));
  const tests = listed(filesWithChangedTests(patch));
  const manifests = changed(({ path }) => manifestKindOf(path));
  const deleted = changed(({ after }) => !after?.text.trim());
  return [
    ...copied.map(
      ({ path, line, text, test }) =>
        `\`${path}:${line}\` repeats values of \`${test}\`, and may serve only that test: \`${text.replaceAll("`", "'")}\``,
    ),
    tests && `The patch changes tests that were there before, in ${tests}.`,
    manifests && `The patch changes dependencies, in ${manifests}. Make sure that you trust each package.`,
    deleted && `The patch deletes or empties ${deleted}.`,
  ].filter(Boolean);
}

/** Markdown. It speaks only of our own runs of the check, never of the repository's CI. */
export function describeFix(fix: Fix): string {
  const trials = trialsOf(fix);
  const room = OUTPUT_CHARS / trials.length;
  return paragraphs([
    describeBriefly(fix),
    ...trials.map(({ recipe, before, after }) => {
      const runs = paragraphs([
        `**Before:** ${describeRun(before, room)}`,
        `**After,** on a clean copy that holds only the patch: ${describeRun(after, room)}`,
      ]);
      return folded(`The check ${recipe}, before and after`, runs);
    }),
  ]);
}

/** The same without the check's output. */
export function describeBriefly(fix: Fix): string {
  const { unfixed = [] } = fix;
  return paragraphs([
    fix.kind === "unproven" && `**Why there is no proof:** ${prose(fix.doubt.reason)}`,
    ...new Set(creditsOf(fix).map(describeChange)),
    ...cautionsAbout(fix).map((caution) => `**Look closely:** ${prose(caution)}`),
    describeBases(fix),
    unfixed.length > 0 && `**Not fixed**\n${listOf(unfixed)}`,
  ]);
}

function describeChange(credit: Credit): string {
  if (!credit.account) return `**Change:** ${prose(changeOf(credit), 1800)}`;
  const { cause, change, noticed } = credit.account;
  return paragraphs([
    `**Cause,** says the model that wrote the patch: ${prose(cause)}`,
    `**Change:** ${prose(change)}`,
    noticed && `**Also noticed** by the model, and not checked: ${prose(noticed)}`,
  ]);
}

/** What each trial showed, and what still fails. */
function describeBases(fix: Fix): string | undefined {
  const trials = trialsOf(fix);
  const label = fix.kind === "proven" ? "Proof" : "Seen";
  const [only, second] = trials;
  if (!second) return only && `**${label}:** ${prose(basisOf(only))}`;
  return [`**${label}**`, ...trials.map((trial) => `- ${codeSpan(trial.recipe)}: ${prose(basisOf(trial))}`)].join("\n");
}

function basisOf(trial: Trial | Proof): string {
  if (!("seen" in trial) || trial.seen.passedAfter === 1) return trial.basis;
  const { failedBefore, passedAfter } = trial.seen;
  return `The failure showed in ${failedBefore} of ${failedBefore} runs without the patch, and in none of ${passedAfter} with it. ${trial.basis}`;
}

export function changeOf({ author, explanation }: Partial<Credit>): string {
  if (author === "fixers") return "Made by the recipe's fixers, with no model.";
  if (author === "revert") return `${explanation ?? "It reverts the culprit."} No model was asked.`;
  return explanation ? `Written by a model, which says: ${explanation}` : "Written by a model.";
}

export function describeNoFix({ reason, tried, check, diagnosis }: NoFix): string {
  return paragraphs([
    `**No fix.** ${prose(reason)}`,
    diagnosis && describeDiagnosis(diagnosis),
    tried.length > 0 && `**Tried**\n${listOf(tried)}`,
    check && folded("The check at this commit", describeRun(check)),
  ]);
}

function describeDiagnosis({ summary, nextSteps, quotes }: Diagnosis): string {
  return paragraphs([
    `**The model's diagnosis,** which no patch has borne out: ${prose(summary, 1800)}`,
    ...quotes.map((quote) => `${codeSpan(placeOf(quote))}\n${codeBlock(quote.text)}`),
    nextSteps.length > 0 && `**Next**\n${listOf(nextSteps)}`,
  ]);
}

/** The patch for a person to apply, where no pull request can carry it. */
export function describePatch({ patch }: Fix, commit: string): string {
  const diff = renderDiff(patch);
  const start = `To apply it to ${codeSpan(commit)}`;
  if (visible(diff) === diff) {
    return paragraphs([
      `${start}, save this as \`fix.patch\` and run \`git apply fix.patch\`:`,
      codeBlock(diff.slice(0, -1), "diff"),
    ]);
  }
  const encoded = gzipSync(diff).toString("base64").replace(/.{76}/g, "$&\n");
  return paragraphs([
    codeBlock(clip(diff, 10_000), "diff"),
    `A comment cannot hold all of this patch's characters, such as carriage returns. ${start}, save the text below ` +
      "as `fix.txt` and run `base64 -d < fix.txt | gunzip | git apply`.",
    folded(`The exact patch (${count(patch.length, "file")})`, codeBlock(encoded)),
  ]);
}

function describeRun({ ending, output }: Trial["before"], maxChars = OUTPUT_CHARS): string {
  return `${prose(ending)}.${output ? `\n${codeBlock(clip(output, maxChars))}` : ""}`;
}

function listOf(sentences: string[]): string {
  return sentences.map((sentence) => `- ${prose(sentence)}`).join("\n");
}

function prose(text: string, maxChars = 800): string {
  return inertMarkdown(clip(text, maxChars));
}
