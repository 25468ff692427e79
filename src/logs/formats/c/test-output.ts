import { joined } from "../../blocks.ts";
import { statesFaultIn } from "../../fault-words.ts";
import type { OutputLine, Reported } from "../../format.ts";
import { firstPlace } from "../../places.ts";
import { catch2 } from "./catch2.ts";
import { googleTest } from "./googletest.ts";
import { sanitizers } from "./sanitizers.ts";

/** CTest and Meson run programs, and know only their exit status. The reason is in what the program printed. */
export function reasonsIn(output: OutputLine[]): Pick<Reported, "subject" | "error" | "place" | "test" | "shown">[] {
  const known = [googleTest, catch2, sanitizers].map(({ read }) => read(output, "")).find((found) => found.length > 0);
  if (known) {
    return known.map(({ subject, error, place, test, shown, block }) => ({
      subject,
      error,
      place,
      test: test ?? "exception",
      shown: shown ?? block,
    }));
  }
  const reason =
    output.find(({ message }) => /\b(?:error|fatal|assert(?:ion)?|exception|fail(?:ed|ure)?)\b/i.test(message)) ??
    output.findLast(({ message }) => /^[\w.]+(?:Error|Exception): /.test(message) || statesFaultIn(message));
  const stated = reason ? [reason] : [];
  return [{ error: joined(stated), place: firstPlace(stated), test: "assertion", shown: stated }];
}
