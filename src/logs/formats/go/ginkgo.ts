import { blocks, joined, matches } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { firstPlace } from "../../places.ts";

const REASON = /^\[(FAILED|PANICKED|TIMEDOUT)\] (?!in \[)(.*)/;
const WHERE = /^In \[.+\] at: /;

export const ginkgo: Format = {
  tool: "Ginkgo",
  ecosystem: "Go",
  cues: ["Summarizing "],
  read(lines) {
    const details = blocks(lines, /^(?:• |\[\w+Suite\] )\[(?:FAILED|PANICKED|TIMEDOUT)\]/, /^-{30}$/);
    const summaries = blocks(lines, /^Summarizing \d+ Failures?:/, /^Ran \d+ of/);
    // The summary has each spec's name on one line, in the order of the details.
    const named = summaries.flatMap(({ body }) => matches(body, /^\[(?:FAIL|PANICKED!|TIMEDOUT)\] (.+)/));
    return named.map(({ head, groups: [title] }, at): Reported => {
      const body = details.length === named.length ? (details[at]?.body ?? []) : [];
      const [reason] = blocks(body, REASON, WHERE);
      const [where] = blocks(body, WHERE, /^Full Stack Trace/);
      const hasPanicked = reason?.groups[0] === "PANICKED";
      const subject = title.replace(/\[It\] /, "");
      const trace = hasPanicked ? body.slice(body.findIndex(({ message }) => WHERE.test(message))) : where?.lines;
      return {
        category: reason?.groups[0] === "TIMEDOUT" ? "timeout" : "test",
        subject,
        test: hasPanicked ? "exception" : "assertion",
        error: hasPanicked
          ? `panic: ${joined(where?.body ?? [], 1)}`
          : `${reason?.groups[1] ?? ""} ${joined(reason?.body ?? [])}`,
        place: firstPlace(trace ?? []),
        block: [...body, head],
        shown: reason && [...reason.lines, ...(where?.lines ?? [])],
        reproduce: [
          "ginkgo",
          "-r",
          "--focus",
          subject.replace(/ \[[^[\]]*\]$/, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
        ],
      };
    });
  },
};
