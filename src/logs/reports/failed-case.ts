import type { Redact } from "../../core/evidence/redact.ts";
import { linesOf } from "../../core/evidence/source.ts";
import { oneLine, visible } from "../../core/report/inert.ts";
import { testEnding } from "../blocks.ts";
import { detach } from "../detach.ts";
import { type Failure, failureOf, keepEnds } from "../failure.ts";
import type { Place } from "../format.ts";
import { remedyForTest } from "../implied.ts";
import { placeAt, placesIn } from "../places.ts";
import type { TestCase } from "./report-format.ts";

const MAX_SHOWN_LINES = 16;
const MAX_LINE_CHARS = 400;
/** How much of a trace is searched for a place. */
const MAX_TRACE_LINES = 200;

/** What some runners give as every failure's message. */
const SAYS_NOTHING = /^(?:(?:test )?fail(?:ed|ure)|error|collection failure)?$/i;
const FRAME = /^(?:at |File "|❯ |\S+:\d+(?::\d+)?:?$)/;

/** Its lines are numbered from 1, in a text of their own: the test's name and error, then its trace. */
export function failureOfCase(test: TestCase, tool: string, redact: Redact): Failure {
  const tidy = (text = "") =>
    redact(visible(text.replace(/&#(?:27|x1b);/gi, "\x1b").replace(/&#x?[01]?[\da-f];/gi, ""))).trim();
  const trace = tidy(test.trace).split("\n", MAX_TRACE_LINES);
  const subject = detach(oneLine(tidy(nameOf(test))));
  const name = tidy(test.name);
  // Some runners give the test's title as the message, and again above the trace.
  const isTitle = (text: string) =>
    text !== "" && (text === subject || [name, name.split(" › ").at(-1)].includes(text.replace(/^\S+:\d+:\d+ /, "")));
  const body = trace.filter((line) => !isTitle(line.trim()) && !line.includes(` › ${name}`));
  const message = isTitle(tidy(test.message)) && body.some(Boolean) ? "" : tidy(test.message);
  const error = detach(keepEnds(errorOf(tidy(test.type), message, body), 2 * MAX_LINE_CHARS));
  const ending = /Assert|Comparison|Expect/.test(test.type ?? "") ? "assertion" : testEnding(error);
  const place = placeOf({ ...test, file: test.file && tidy(test.file) }, trace, ending);
  const shown = [`FAILED ${subject}: ${error}`, ...trace.filter((line) => line.trim())].slice(0, MAX_SHOWN_LINES);
  const lines = linesOf(detach(shown.map((line) => keepEnds(line, MAX_LINE_CHARS)).join("\n")));
  const passedOnRetry = test.outcome === "passed on retry";
  const reported = {
    subject,
    error,
    test: ending,
    place: place && { ...place, path: detach(place.path) },
    passedOnRetry,
    advice: test.advice ?? (ending === "assertion" ? undefined : remedyForTest(error)),
  };
  return { ...failureOf({ category: "test", ...reported }, lines, tool), isFromReport: true };
}

export function nameOf({ owner = "", name }: TestCase): string {
  return name.includes(owner.trim()) ? name || "(unnamed test)" : `${owner}.${name}`;
}

function errorOf(type: string, message: string, trace: string[]): string {
  const said = SAYS_NOTHING.test(message) ? trace : message.split("\n");
  const texts = said.map((line) => line.trim()).filter((line) => line && !/^(?:=== RUN|--- FAIL)/.test(line));
  // Python's trace ends with its error.
  if (texts[0]?.startsWith("Traceback"))
    texts.splice(
      0,
      Math.max(
        0,
        texts.findLastIndex((line) => /^[\w.]+(?:Error|Exception)\b/.test(line)),
      ),
    );
  const frame = texts.findIndex((line) => FRAME.test(line));
  const words = oneLine(texts.slice(0, frame > 0 ? Math.min(frame, 6) : 6).join(" "))
    // Pytest, for a fixture's error.
    .replace(/^failed on (?:setup|teardown) with "(.*)"$/, "$1");
  const name = type.split(/[.\\]/).at(-1) ?? "";
  const isTelling = /\w(?:Error|Exception)$/.test(name) && !/Assert/.test(name) && !words.includes(name);
  return words && isTelling ? `${type}: ${words}` : words || type || message;
}

/** For an assertion, the frame in the test's own file; for an exception, the innermost; else what the report states. */
function placeOf({ file, line = "", owner }: TestCase, trace: string[], ending: string): Place | undefined {
  const places = trace.flatMap((text) => placesIn(text.slice(0, MAX_LINE_CHARS)));
  const innermost = places.at(places[0]?.path.endsWith(".py") ? -1 : 0);
  if (innermost && ending === "exception") return innermost;
  const stem = file?.split(/[\\/]/).at(-1) ?? `${owner?.split(".").at(-1)}.`;
  const own = places.find(({ path }) => path.split("/").at(-1)?.startsWith(stem));
  return own ?? (file && /^\d+$/.test(line) ? placeAt(file, line) : undefined) ?? innermost;
}
