import { blocks, outdented } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { inFile } from "../files.ts";

/** Plain, with `--pretty`, and without a file. */
const ERROR = /^(?:(\S.{0,300}?)(?:\((\d+),\d+\): |:(\d+):\d+ - ))?error (TS\d+): (.*)/;

export const tsc: Format = {
  tool: "tsc",
  ecosystem: "JavaScript",
  precedence: "low",
  cues: ["error TS"],
  read: (lines) =>
    blocks(lines, ERROR, outdented).map(({ lines: block, groups: [path, line, prettyLine, code, text] }) => ({
      // These codes are about options and projects.
      category: /^TS(?:5\d{3}|6053|18003)$/.test(code) ? "configuration" : "compile",
      ...(path ? inFile(path.replace(/^.*[:\]] |^ERROR in /, ""), line || prettyLine) : {}),
      error: `${code}: ${text}`,
      block,
    })),
};
