import type { Redact } from "../../../core/evidence/redact.ts";
import { filesNamedIn } from "../../../core/named-files.ts";
import type { Failure } from "../../../logs/failure.ts";
import { isTestFile } from "../../../playbook/protected-files.ts";
import { type CopiedLiteral, findCopiedLiterals } from "../patch/copied-literals.ts";
import type { Patch } from "../patch/patch.ts";
import { ownNameOf } from "../proof/compare-runs.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { cluesIn } from "./relevant-files.ts";

const MAX_TEST_FILES = 10;

/** Holds the patch's new code against the tests that failed, and those that the patch writes. */
export async function copiedLiteralsIn(
  patch: Patch,
  { snapshot, failures, redact }: { snapshot: Snapshot; failures: Failure[]; redact: Redact },
): Promise<CopiedLiteral[]> {
  const named = filesNamedIn(cluesIn(failures), snapshot.paths).map(({ path }) => path);
  // Some runners give a test's name and no file.
  for (const { isTest, subject } of failures.slice(0, MAX_TEST_FILES)) {
    if (isTest && subject) named.push(...(await snapshot.countMatches(ownNameOf(subject))).keys());
  }
  const paths = [...new Set([...patch.map(({ path }) => path), ...named])].filter(isTestFile).slice(0, MAX_TEST_FILES);
  const tests = await Promise.all(
    paths.map(async (path) => {
      const file = patch.find((change) => change.path === path)?.after ?? (await snapshot.read(path));
      return { path, text: file?.text ?? "" };
    }),
  );
  return findCopiedLiterals(patch, tests).map((found) => ({ ...found, text: redact(found.text) }));
}
