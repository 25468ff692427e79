import { closest, distance } from "fastest-levenshtein";
import { UsageError } from "../errors.ts";
import { someOf } from "../report/phrases.ts";

export interface Problem {
  file: string;
  line: number;
  column: number;
  /** The cause, then the fix. */
  message: string;
}

/** The keys and list positions that lead to a part of a playbook. */
export type Path = PropertyKey[];

/** Records a problem with the part at `path`. */
export type Complain = (path: Path, message: string) => void;

export class InvalidPlaybook extends UsageError {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems.map(describeProblem).join("\n"));
    this.problems = problems;
  }
}

export function describeProblem({ file, line, column, message }: Problem): string {
  // The message quotes the file, which must not be able to steer a terminal.
  return `${file}:${line}:${column}: ${message}`.replace(/\p{Cc}/gu, " ");
}

export function under(complain: Complain, ...prefix: Path): Complain {
  return (path, message) => complain([...prefix, ...path], message);
}

/** A sentence that offers the nearest of `choices`, or lists them when none is near. */
export function suggest(given: string, choices: string[]): string {
  if (choices.length === 0) return "There are none.";
  const wanted = given.toLowerCase().slice(0, 100);
  const nearest = closest(wanted, choices);
  const isNear = distance(wanted, nearest) <= Math.max(2, wanted.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `Choose from ${someOf(choices, 30)}.`;
}
