import { blocks, firstMatch, joined } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { firstPlace, placeAt } from "../../places.ts";

/** An exception's class stands at the right, and a name that does not fit ends with an ellipsis. */
const TITLE = /^FAILED +([\w\\]+) > (\S.*?)(?:(?<! ) {2,}([A-Z]\w*))?$/;

/** `artisan test` prints the same, through Collision. */
export const pest: Format = {
  tool: "Pest",
  ecosystem: "PHP",
  cues: [" FAILED  "],
  read: (lines, command) =>
    blocks(lines, TITLE, /^─{20}|^Tests: /).map(({ lines: block, body, groups: [owner, name, exception] }) => {
      const end = body.findIndex(({ message }) => /^at \S+:\d+$/.test(message));
      const text = joined(body.slice(0, end < 0 ? undefined : end), exception ? 1 : 4);
      const [path = "", line = ""] = firstMatch(body, /^at (\S+):(\d+)$/) ?? [];
      const runner = command.includes("artisan") ? ["php", "artisan", "test"] : ["vendor/bin/pest"];
      return {
        category: "test",
        subject: `${owner} > ${name}`,
        test: exception ? "exception" : "assertion",
        error: exception ? `${exception}: ${text}` : text,
        place: placeAt(path, line) ?? firstPlace(body.filter(({ message }) => /^\d+ +\S+:\d+$/.test(message))),
        block,
        reproduce: [...runner, "--filter", owner.replace(/^.*\\/, "")],
      };
    }),
};
