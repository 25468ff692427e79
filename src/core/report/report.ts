import type { Severity } from "../severity.ts";

export const CATEGORIES = [
  "test",
  "compile",
  "lint",
  "dependency",
  "configuration",
  "infrastructure",
  "timeout",
  "unknown",
] as const;
export type Category = (typeof CATEGORIES)[number];

/** In the order of a report: what may be the author's to mend comes first. */
export const VERDICTS = ["new", "unknown", "infrastructure", "pre-existing", "flaky"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** Whether a pull request may be merged, as far as one run shows. */
export type Merge = "clear" | "blocked" | "unsure";

export type Outcome = "diagnosed" | "evidence-only" | "healthy" | "acted" | "skipped" | "refused" | "failed";

/** Lines that our code copied from a source. `line` is the number in the original. */
export interface Quote {
  source: string;
  line: number;
  endLine: number;
  text: string;
  url?: string;
  /** The line that a `known` rule matched. */
  matchedLine?: number;
}

export interface Link {
  text: string;
  url: string;
}

/** A statement that code computed, with the runs or commits that show it. */
export interface Fact {
  text: string;
  links?: Link[];
}

export interface Location {
  path: string;
  line: number;
  message: string;
}

/** Where a failure points. */
export interface SourcePlace {
  path: string;
  line: number;
  /** That line at the commit that failed. */
  url?: string;
  /** Whether the pull request changes the file. Absent where that is not known. */
  isChanged?: boolean;
}

export type Cell = string | number | Link;

/** Figures that code computed. The first column names each row. */
export interface Table {
  title: string;
  columns: string[];
  rows: Cell[][];
  /** The column to draw as bars. */
  chartColumn?: number;
}

export interface Finding {
  /** What failed, as a statement: "CI / build failed at step Test". The answer to a question has none. */
  subject?: string;
  url?: string;
  /** The failing thing and its error in one line, as code read them. It stays whoever writes the summary. */
  headline?: string;
  /** Why it failed, or the answer to a question. */
  summary: string;
  /** Who wrote the summary: the model, a playbook's `known` rule, an earlier report, or code from the evidence. */
  explainedBy: "model" | "known" | "earlier" | "evidence";
  /** The model pointed at no line that it had seen, so the evidence is our choice and may not bear the summary out. */
  unsupported?: true;
  category: Category;
  /** Only CI failures have one. */
  verdict?: Verdict;
  /** Why that verdict. */
  basis?: Fact;
  fingerprint?: string;
  /** How many failures it holds. */
  count?: number;
  /** The command that repeats them, quoted for a POSIX shell. It is shown, never run. */
  reproduce?: string;
  place?: SourcePlace;
  /** What a maintainer has said of this cause with `/agent correct`. */
  correction?: { text: string; by: string; url: string };
  nextSteps: string[];
  evidence: Quote[];
  /** What changed since the last good run, and other context. */
  facts?: Fact[];
  jobs?: string[];
  failedTests?: string[];
  locations?: Location[];
  tables?: Table[];
}

export interface CheckResult {
  name: string;
  state: "healthy" | "failing" | "unknown" | "skipped";
  /** What a healthy one read: "71 (limit 90)". */
  seen?: string;
  /** Of one that is not healthy, unless it is the default, `warning`. */
  severity?: Severity;
  reason?: string;
}

type CommandStatus = "ok" | "failed" | "timed_out" | "not_found" | "refused";

export interface CommandCall {
  name: string;
  /** Absent when the guard refused the values. */
  argv?: string[];
  status: CommandStatus;
  exitCode?: number | null;
  reason?: string;
  durationMs: number;
}

/** An `actions` entry that the model asked for. Nothing runs it but the gate. */
export interface Proposal {
  playbook: string;
  action: string;
  values: Record<string, string | number>;
  /** Those of the alert that its pinned slots take. */
  labels?: Record<string, string>;
  argv: string[];
  reason: string;
}

/** A patch, with the runs of the check on it. One that was left to the repository's CI has none. */
interface Fix {
  proven: boolean;
  recipe?: string;
  author?: "fixers" | "revert" | "model";
  explanation?: string;
  account?: { cause: string; change: string; noticed: string };
  files: string[];
  diff: string;
  /** What a reviewer should look at. */
  cautions: string[];
  before?: { ending: string; output: string };
  after?: { ending: string; output: string };
  basis?: string;
  /** The runs in a row that prove it, and the tests that failed in those before it. */
  seen?: { failedBefore: number; passedAfter: number; tests: string[] };
}

export interface Usage {
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
}

/** The result of every flow, and the document that `--json` prints. All its text is redacted but still untrusted. */
export interface Report {
  version: 1;
  outcome: Outcome;
  /** Why it skipped, refused or failed, or why the model explained nothing. */
  reason?: string;
  title: string;
  /** What was examined: a run or an alert. */
  url?: string;
  /** Only a pull request's run has one. */
  merge?: Merge;
  /** For `clear`, the lines at which each failed job ended. For `unsure`, what would settle it. */
  mergeReasons?: string[];
  findings: Finding[];
  checks: CheckResult[];
  commands: CommandCall[];
  proposals: Proposal[];
  fix?: Fix;
  warnings: string[];
  usage: Usage;
  model?: string;
  durationMs: number;
}
