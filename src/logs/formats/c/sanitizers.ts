import { blocks } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { firstPlace } from "../../places.ts";

const REPORT =
  /^(?:==\d+== ?)?(?:ERROR|WARNING): (\w+Sanitizer: .+?)(?: on (?:unknown )?(?:address )?0x.*| \(pid=.*|: ?0x.*)?$/;

export const sanitizers: Format = {
  tool: "Sanitizers",
  ecosystem: "C and C++",
  cues: ["Sanitizer: "],
  read: (lines) =>
    blocks(lines, REPORT, /^SUMMARY: /).map(({ head, groups: [error], body, lines: block }): Reported => {
      const frames = body.filter(
        ({ message }) => /^#\d+ /.test(message) && !/sanitizer|compiler-rt|sysdeps|\/csu\//.test(message),
      );
      return { category: "test", error, place: firstPlace(frames), block, shown: [head, ...frames.slice(0, 4)] };
    }),
};
