import { oneLine } from "../../core/report/inert.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { CheckResult } from "../../core/report/report.ts";
import { webAddress } from "../../core/report/web-address.ts";
import type { Severity } from "../../core/severity.ts";
import { findFirst } from "../../playbook/pattern.ts";
import type { Values } from "../../playbook/playbook.ts";
import type { Check, Gathering } from "../../playbook/schema.ts";
import { fillTemplate, type Surroundings } from "../../playbook/template.ts";
import { captureText } from "../capture.ts";
import { type CommandResult, type Executor, outputOf } from "../executor.ts";
import { oneRecordALine } from "../json-lines.ts";
import type { Round } from "../toolsets/built-in.ts";
import { builtInModuleOf } from "../toolsets/modules.ts";
import { asWhole, type Health, judgeOutput, type Member, type Particulars } from "./expect.ts";
import { pickRecords } from "./json-path.ts";
import { judgeResult, type Standard } from "./judge-result.ts";
import { describerOf } from "./message.ts";
import { checkedBy } from "./scope.ts";

/** A check's state, with the output that it rests on. All of it is redacted. */
export type Reading = Outcome & About;

type Outcome = (Health | { state: "skipped"; seen?: never }) & Particulars & { output: string };

interface About {
  name: string;
  /** The real arguments: `url=https://shop.example.com`. */
  checked: string;
  severity: Severity;
  runbook?: string;
  dashboard?: string;
}

type Entry = Check & Pick<Gathering, "json" | "fields">;

/** JSON can be parsed only whole, and fields are picked because the whole is large. */
const MAX_JSON_BYTES = 8 * 2 ** 20;
/** Output is judged only whole, and many a web page is longer than what a command usually keeps. */
const MAX_JUDGED_BYTES = 2 * 2 ** 20;

const UNCONFIGURED =
  /server localhost:8080 was refused|"http:\/\/localhost:8080\/.*connection refused|no configuration has been provided|current-context is not set/;
export const NO_CLUSTER =
  "kubectl has no cluster to ask. Set KUBECONFIG to a kubeconfig file that has a current context.";

/** Runs checks, or `gather` entries, side by side in the order that `needs` allows. The loader has ruled out cycles. */
export function runChecks(
  executor: Executor,
  checks: Record<string, Entry>,
  around: Surroundings,
  section: "checks" | "gather" = "checks",
): Promise<Reading[]> {
  const { playbook, redact } = executor;
  const started = new Map<string, Promise<Reading>>();
  const round: Round = new Map();

  function start(name: string): Promise<Reading> {
    const reading = started.get(name) ?? read(name, checks[name] as Check);
    started.set(name, reading);
    return reading;
  }

  async function read(name: string, check: Check): Promise<Reading> {
    const link = (written = "") => {
      const filled = fillTemplate(written, around);
      return "text" in filled ? webAddress(redact(filled.text)) : undefined;
    };
    return {
      name,
      ...(await afterNeeds(check)),
      checked: checkedBy(playbook, check, { ...around, redact }),
      severity: check.severity ?? "warning",
      runbook: link(check.runbook),
      dashboard: link(check.dashboard),
    };
  }

  async function afterNeeds(check: Entry): Promise<Outcome> {
    const needs = await Promise.all(check.needs.filter((name) => Object.hasOwn(checks, name)).map(start));
    const unmet = needs.find((need) => need.state !== "healthy" && !checks[need.name]?.continue_on_error);
    if (unmet) return skipped(`it needs ${unmet.name}, which is ${unmet.state}`);
    if (needs.length < check.needs.length) return skipped("it needs an entry that does not run here");
    const facts = new Map([...(around.facts ?? []), ...valuesOf(needs, section)]);
    const values = fillValues(check.with, { ...around, facts });
    if (typeof values === "string") return { ...asWhole("unknown", values), output: "" };
    const result = await executor.call(check.call, values, { fresh: true, maxBytes: bytesToRead(check), round });
    const command = playbook.commands[check.call];
    const outcome = outcomeOf(check, result, {
      expect: check.expect,
      describe: describerOf(playbook, check, { ...around, facts, redact }),
      isBuiltIn: command && builtInModuleOf(command) !== undefined,
      isEvidence: section === "gather",
    });
    // Members point at lines of the whole output.
    const isKeptWhole = !bytesToRead(check) || outcome.members.some(({ line }) => line);
    return isKeptWhole ? outcome : { ...outcome, output: captureText(outcome.output, (text) => text).text };
  }

  return Promise.all(Object.keys(checks).map(start));
}

export function isBad({ state }: CheckResult): boolean {
  return state === "failing" || state === "unknown";
}

/** What a healthy verdict does not cover, as a sentence. Nothing, if every check ran. */
export function whatWasSkipped(checks: CheckResult[]): string | undefined {
  const names = checks.filter(({ state }) => state === "skipped").map(({ name }) => name);
  return names.length > 0
    ? `Every check that ran is healthy. Skipped, and so not known: ${someOf(names, 5)}.`
    : undefined;
}

export function resultsOf(readings: Reading[]): CheckResult[] {
  return readings.map(({ name, state, seen, reason, severity }) => ({
    name,
    state,
    seen,
    reason,
    severity: isBad({ name, state }) && severity !== "warning" ? severity : undefined,
  }));
}

/** What each reading picked, by the placeholder that stands for it. */
export function valuesOf(readings: Reading[], section: string): [string, string][] {
  return readings.flatMap(({ name, value }) => (value === undefined ? [] : [[`${section}.${name}.value`, value]]));
}

function skipped(reason: string): Outcome {
  return { state: "skipped", reason, output: "", members: [], isComplete: false };
}

/** The values, or why one cannot be filled. */
function fillValues(written: Values, around: Surroundings): Values | string {
  const values: Values = {};
  for (const [slot, value] of Object.entries(written)) {
    const filled = typeof value === "string" ? fillTemplate(value, around) : { text: value };
    if ("missing" in filled) return filled.missing;
    values[slot] = filled.text;
  }
  return values;
}

function picksRecords({ json, fields }: Entry): boolean {
  return (json ?? fields) !== undefined;
}

function bytesToRead(entry: Entry): number | undefined {
  if (picksRecords(entry) || entry.expect?.json !== undefined) return MAX_JSON_BYTES;
  return entry.expect ? MAX_JUDGED_BYTES : undefined;
}

function outcomeOf(entry: Entry, result: CommandResult, standard: Standard): Outcome {
  const stdout = result.stdout.replaceAll("\r\n", "\n");
  const withErrors = (text: string) => outputOf({ stdout: text, stderr: result.stderr });
  if (result.status === "failed" && entry.skip_if) {
    const lines = [...withErrors(stdout).split("\n"), result.reason ?? ""];
    const excuse = lines[findFirst(entry.skip_if, lines) ?? -1];
    if (excuse) return skipped(oneLine(excuse, 300));
  }
  if (lacksCluster(entry, result)) return { ...asWhole("unknown", NO_CLUSTER), output: "" };
  if (result.status === "ok" && picksRecords(entry)) {
    const picked = pickRecords(stdout, entry);
    if (typeof picked === "string") return { ...asWhole("unknown", picked), output: "" };
    return { ...judgeOutput(picked.join("\n"), {}), output: withErrors(picked.join("\n")) };
  }
  const judgement = judgeResult(result, standard);
  // A member's line is one of the output as it was printed.
  const output = withErrors(judgement.members.some(({ line }) => line) ? stdout : oneRecordALine(stdout));
  const members = judgement.members.map((member) => (member.line ? member : { ...member, ...find(member, output) }));
  return { ...judgement, members, output, setAside: result.setAside };
}

/** With no kubeconfig, kubectl tries localhost:8080. Its errors then say nothing of any cluster. */
function lacksCluster({ call }: Entry, { status, stderr, reason }: CommandResult): boolean {
  return call.startsWith("kubernetes_") && status === "failed" && UNCONFIGURED.test(`${stderr}\n${reason}`);
}

/** Where JSON output names a member. */
function find({ name }: Member, output: string): Pick<Member, "line" | "column"> {
  const offset = name === "" ? -1 : output.indexOf(`"${name.split("/").at(-1)}"`);
  const found = offset < 0 && name !== "" ? output.indexOf(name) : offset;
  if (found < 0) return {};
  const before = output.slice(0, found).split("\n");
  return { line: before.length, column: before.at(-1)?.length };
}
