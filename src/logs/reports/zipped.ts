import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { messageOf, UsageError } from "../../core/errors.ts";
import type { Redact } from "../../core/evidence/redact.ts";
import { oneLine } from "../../core/report/inert.ts";
import { unzip } from "../unzip.ts";
import { NotATestReport, readTestReport, type TestReport } from "./read.ts";

const MAX_MEGABYTES = 50;
const RETRY = /(?:re-?try|retries|retried|re-?run|attempt)\D?(\d*)/i;

type NamedReport = TestReport & { name: string };

/** An artifact is a zip, unless it was uploaded as one file with `archive: false`. The caller bounds its size. */
export async function readArtifact(artifact: Readable, redact: Redact): Promise<TestReport> {
  const bytes = await buffer(artifact);
  if (bytes.toString("latin1", 0, 2) === "PK") return readZippedReports(Readable.from([bytes]), redact);
  const isXml = bytes.subarray(0, 100).includes("<") && !/<!doctype html/i.test(bytes.toString("latin1", 0, 100));
  if (!isXml) return addUp([]);
  return readTestReport(Readable.from([bytes]), redact).catch((error) => {
    if (error instanceof NotATestReport) return addUp([]);
    throw error;
  });
}

/** Several reports as one. A test that passed in the file of a retry has passed on retry. */
export function addUp(reports: NamedReport[]): TestReport {
  const retries = reports.filter(({ name }) => RETRY.test(name));
  const failures = reports.flatMap((report) => {
    const passed = new Set(retries.filter(({ name }) => isRetryOf(report.name, name)).flatMap(({ passed }) => passed));
    return report.failures.map((one) => (passed.has(one.subject ?? "") ? { ...one, passedOnRetry: true } : one));
  });
  return {
    passed: reports.flatMap((report) => report.passed),
    warnings: reports.flatMap((report) => report.warnings),
    tests: reports.reduce((sum, report) => sum + report.tests, 0),
    failures,
  };
}

/** `linux-retry.xml` is a retry of `junit-linux.xml`, and not of `junit-windows.xml`. */
function isRetryOf(first: string, retry: string): boolean {
  const tryOf = (name: string) => Number(RETRY.exec(name)?.[1] || Number(RETRY.test(name)));
  const wordsOf = (name: string): string[] =>
    name
      .replace(RETRY, " ")
      .toLowerCase()
      .match(/[a-z]+|\d+/g) ?? [];
  const known = [...wordsOf(first), "junit", "test", "results", "report", "failed"];
  return tryOf(retry) > tryOf(first) && wordsOf(retry).every((word) => known.includes(word));
}

/** Adds up the test reports in an artifact's zip, in memory, passing over other files. Throws a UsageError past a limit. */
export async function readZippedReports(zip: Readable, redact: Redact): Promise<TestReport> {
  const reports: NamedReport[] = [];
  const warnings: string[] = [];
  const parts: Uint8Array[] = [];
  try {
    for await (const { name, bytes, isLast } of unzip(zip, /\.(?:xml|trx)$/i, MAX_MEGABYTES)) {
      parts.push(bytes);
      if (!isLast) continue;
      const file = parts
        .splice(0)
        .filter((part) => part.length > 0)
        .map((part) => Buffer.from(part.buffer, part.byteOffset, part.length));
      try {
        if (file.length > 0) reports.push({ ...(await readTestReport(Readable.from(file), redact)), name });
      } catch (error) {
        if (!(error instanceof NotATestReport)) warnings.push(`${oneLine(redact(name), 100)}: ${messageOf(error)}`);
      }
    }
  } catch (error) {
    throw new UsageError(`Cannot read the artifact: ${messageOf(error)}`);
  }
  if (reports.length === 0 && warnings.length > 0) throw new UsageError(`Cannot read the artifact: ${warnings[0]}`);
  return { ...addUp(reports), warnings };
}
