import type { Category } from "../core/report/report.ts";

/**
 * A script's tools give paths from the folder in which they run. A compiled language's name a file by its module or
 * package, wherever they run.
 */
export const SCRIPTING = ["JavaScript", "Python", "Ruby", "PHP", "Documentation", "Hooks and scripts"] as const;
type Compiled = "C and C++" | "Go" | "Rust" | "Java and Kotlin" | ".NET" | "Other languages";

/** What one tool prints, and how to read it. One that is only a pattern is a row in `formats/matchers`. */
export interface Format {
  /** As its makers spell it. In lower case with dashes, it names its folder of samples. */
  tool: string;
  /** Its heading on the page of understood tools, such as "Python". */
  ecosystem:
    | (typeof SCRIPTING)[number]
    | Compiled
    | "Containers and infrastructure"
    | "GitHub"
    | "Scripts"
    | "Playbook";
  /**
   * Decides between two formats that report the same lines. It is `low` for a shape that other tools borrow, such as a
   * compiler's or a runtime's, `lowest` for what can carry any tool's words, and `high` for a playbook's matcher.
   */
  precedence?: "high" | "low" | "lowest";
  /** Exact pieces of text. `read` runs only on output that holds one, so a tool that did not run costs next to nothing. */
  cues: string[];
  /** `lines` is what one process printed in one failed step. `command` is that step's script, or empty. */
  read(lines: OutputLine[], command: string): Reported[];
  /** What one line of a test runner's summary adds to its counts. */
  count?(message: string): Partial<Counts> | undefined;
  /** A line in which the tool names the folder that its paths start from. */
  folder?: RegExp;
  /** A line in which the runner names a test that passed. */
  passed?: RegExp;
}

/** A line as the tool wrote it: no colours, no marks of the CI system, no prefix, and paths from the repository's root. */
export interface OutputLine {
  /** Its place in the log. Those of one process need not be consecutive. */
  number: number;
  text: string;
  /** `text` less its indent. */
  message: string;
  indent: number;
  /** The CI system showed it as an annotation, as Actions does with `##[error]`. */
  level?: "error" | "warning";
  /** What stood before it to name its process, where several wrote at once. */
  prefix?: string;
  /** The folder of the process, where its prefix was that. */
  folder?: string;
  /** Its package, where the prefix names that instead. */
  packageName?: string;
}

export interface Place {
  path: string;
  line: number;
}

/** One failing thing, as a format reports it. */
export interface Reported {
  category: Category;
  /** A test's full name, a file, a package. Never a line number. */
  subject?: string;
  /** Which of a runner's projects it belongs to, where the subject does not tell. */
  project?: string;
  /** Why it failed, in one line that makes sense alone, with any error code. It does not repeat the subject or place. */
  error: string;
  /**
   * Set for a test. Tests that die of one `exception` in one place share a cause; a failed `assertion` is its own.
   * `testEnding` tells them apart by the error's words.
   */
  test?: "assertion" | "exception";
  /** For an exception, the innermost frame in the repository's own code. */
  place?: Place;
  /** All its lines. What another format finds inside a longer block, such as a logged trace, is part of this failure. */
  block: OutputLine[];
  /** The lines to quote, when they are not the block's first. */
  shown?: OutputLine[];
  passedOnRetry?: boolean;
  /** The arguments of a command that repeats it, unquoted. */
  reproduce?: string[];
  /** Those of a command that mends it. Commands that differ only in their last argument, a file, are joined. */
  mend?: string[];
  /** The next step as a sentence, where no command would help. */
  advice?: string;
  /**
   * Set when it counts only if nothing surer is found, in this order: `logged`, a trace or the like that passing runs
   * print too; `warning`; and `wrapper`, which says only that something that it ran has failed.
   */
  weak?: "logged" | "warning" | "wrapper";
}

/** What a test runner says that it did. */
export interface Counts {
  /** Passed or failed. */
  ran: number;
  failed: number;
  skipped: number;
}
