// How 0d5064e read a log, kept only so that the issues that it opened are found. Its results must never change,
// which is why it has its own copies of the tables.
import type { Line } from "../../core/evidence/source.ts";
import { fingerprintOfTests, fingerprintOfText } from "../fingerprint.ts";
import { findCause, headlineAt } from "./cause.ts";
import { failedTestsIn } from "./failed-tests.ts";
import { mark } from "./mark.ts";

export function version1Fingerprint(log: Line[]): string | undefined {
  const { lines, steps } = mark(log);
  const step = steps.find((failed) => lines[findCause(lines, failed)]?.sign) ?? steps[0];
  const at = findCause(lines, step);
  const failedTests = failedTestsIn(lines);
  if (failedTests.length > 0) return fingerprintOfTests(failedTests);
  const role = lines[at]?.sign?.role;
  return role && role !== "echo" && role !== "wrapper" ? fingerprintOfText(headlineAt(lines, at)) : undefined;
}
