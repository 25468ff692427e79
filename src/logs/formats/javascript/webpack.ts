import { blocks, firstMatch, joined } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { inFile } from "../files.ts";

const END = /^(?:WARNING in |webpack .*compiled |\d+ errors? ha(?:s|ve) detailed)/;

export const webpack: Format = {
  tool: "webpack",
  ecosystem: "JavaScript",
  precedence: "low",
  cues: ["ERROR in ", "ERROR[ERR_WEBPACK"],
  read: (lines) =>
    blocks(lines, /^ERROR(?:\[\w+\])? in (\S+?\.\w+)(?:[ :(](\d+)[:,][\d:)-]+)?(?: \(.*\))?$/, END).map(
      ({ lines: block, body, groups: [path, line] }) => {
        const reason = body.filter(
          ({ message }) => !/^Module (?:build failed|Error) \(from |^\[tsl\] |^\d+:\d+/.test(message),
        );
        const error = joined(reason, 1).replace(/^(Module not found: )Error: (.*) in '.*'$/, "$1$2");
        const [own = ""] = firstMatch(body, /^\[tsl\] ERROR in .*\((\d+),\d+\)/) ?? [];
        return { category: "compile", ...inFile(path, line || own), error, block: block.slice(0, 30) };
      },
    ),
};
