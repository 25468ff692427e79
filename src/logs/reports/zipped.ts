import { Readable } from "node:stream";
import { messageOf, UsageError } from "../../core/errors.ts";
import type { Redact } from "../../core/evidence/redact.ts";
import { oneLine } from "../../core/report/inert.ts";
import { unzip } from "../unzip.ts";
import { NotATestReport, readTestReport, type TestReport } from "./read.ts";

const MAX_MEGABYTES = 50;

/** Adds up the test reports in an artifact's zip, in memory, passing over other files. Throws a UsageError past a limit. */
export async function readZippedReports(zip: Readable, redact: Redact): Promise<TestReport> {
  const reports: TestReport[] = [];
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
        if (file.length > 0) reports.push(await readTestReport(Readable.from(file), redact));
      } catch (error) {
        if (!(error instanceof NotATestReport)) warnings.push(`${oneLine(redact(name), 100)}: ${messageOf(error)}`);
      }
    }
  } catch (error) {
    throw new UsageError(`Cannot read the artifact: ${messageOf(error)}`);
  }
  if (reports.length === 0 && warnings.length > 0) throw new UsageError(`Cannot read the artifact: ${warnings[0]}`);
  return {
    passed: reports.flatMap((report) => report.passed),
    warnings,
    tests: reports.reduce((sum, report) => sum + report.tests, 0),
    failures: reports.flatMap((report) => report.failures),
  };
}
