import type { Category } from "../../../core/report/report.ts";
import { blocks, firstMatch, joined, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { inFile } from "../files.ts";
import { tracebacks } from "../python/traceback.ts";

const PROBLEM = /^(?:(\S+?)(?::docstring of \S+?:\d+|:(\d*))?: )?(?:WARNING|ERROR|CRITICAL): (.*)/;
const BROKEN_LINK = /^\( *(\S+): line +(\d+)\) broken +(\S+)(?: - (.*))?/;
const CRASH = /^(?:Warning, treated as error|(?:Extension|Configuration|Theme|Application) error(?: \(.*\))?):$/;

export const sphinx: Format = {
  tool: "Sphinx",
  ecosystem: "Documentation",
  cues: ["Running Sphinx v", "build finished with problems", "Warning, treated as error:"],
  read(lines) {
    const start = lines.findIndex(({ message }) => message.startsWith("Running Sphinx v"));
    const own = lines.slice(Math.max(0, start));
    const links = matches(own, BROKEN_LINK).map(
      ({ head, groups: [page, , url, reason] }): Reported => ({
        category: "lint",
        subject: page,
        error: `broken link ${url}: ${reason.replace(/^.*Caused by (\w+).*/, "$1").replace(/ for url: .*/, "")}`,
        block: [head],
      }),
    );
    return [...crashes(own), ...links, ...(links.length > 0 ? [] : fatalWarnings(own))];
  },
};

/** A build goes on past warnings, and errors too, unless -W is given. */
function fatalWarnings(lines: OutputLine[]): Reported[] {
  if (!firstMatch(lines, /^build finished with problems/)) return [];
  return matches(lines, PROBLEM).map(({ head, groups: [path, line, error] }) => ({
    category: "lint",
    ...(path ? inFile(path, line) : {}),
    error,
    block: [head],
  }));
}

function crashes(lines: OutputLine[]): Reported[] {
  return [
    ...blocks(lines, CRASH, /^$|^make/).map(({ head, lines: block, body }): Reported => {
      const [path, line, text] = firstMatch(body, /^(\S+?):(\d+):(.*)/) ?? [];
      const error = text ?? joined(body, 2);
      const category = head.message.startsWith("Warning") ? "lint" : categoryOf(error);
      return { category, ...(path ? inFile(path, line) : {}), error, block };
    }),
    ...matches(lines, /^sphinx\.errors\.(\w+: .*)/).map(({ at, head, groups: [said] }): Reported => {
      // An error in conf.py has its own traceback below.
      const [inner] = said.endsWith(":") ? tracebacks(lines.slice(at + 1, at + 60)) : [];
      const error = inner ? `${said} ${inner.error}` : said;
      return { category: categoryOf(error), error, place: inner?.place, block: [head, ...(inner?.block ?? [])] };
    }),
  ];
}

function categoryOf(error: string): Category {
  return error.includes("No module named") ? "dependency" : "configuration";
}
