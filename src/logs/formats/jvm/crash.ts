import { blocks } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { thrownIn } from "./trace.ts";

const UNCAUGHT = /^Exception in thread "main" (.+)/;

/** A Java program that dies outside a test. */
export const jvmCrash: Format = {
  tool: "Java runtime",
  ecosystem: "Java and Kotlin",
  precedence: "low",
  cues: ['Exception in thread "main"'],
  read: (lines) =>
    blocks(lines, UNCAUGHT, ({ indent, message }) => indent === 0 && !message.startsWith("Caused by: ")).map(
      ({ head, groups: [message], body, lines: block }) => {
        const { error, place, shown } = thrownIn([{ ...head, message }, ...body]);
        return { category: "unknown", error, place, block, shown, weak: "logged" };
      },
    ),
};
