import type { Category } from "../../../core/report/report.ts";
import { matches } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { isForeign, ownPath, placeAt } from "../../places.ts";

/** The one form in which C#, F#, MSVC, NuGet, analyzers and `dotnet format` report. */
const ERROR =
  /^(?:\d+>)?(\S.*?)(?:\((\d+)(?:,\d+)*\))? ?: (?:fatal )?error ((?!TS\d|LNK\d)[A-Za-z]+\d{3,5}|WHITESPACE|IMPORTS|FINALNEWLINE|ENDOFLINE|CHARSET): (.*?)(?: \[[^\]]{0,600}\])?$/;
const UNFORMATTED = /^(?:[A-Z]+|IDE0055)$/;
/** A command that MSBuild ran has failed, or a failure is repeated. */
const WRAPPER = /^MSB(?:3073|6006|8066|4181)$/;

export const msbuild: Format = {
  tool: "MSBuild and MSVC",
  ecosystem: ".NET",
  precedence: "low",
  cues: [": error ", ": fatal error "],
  read(lines) {
    const seen = new Set<string>();
    return (
      matches(lines, ERROR)
        // NuGet gives one error several lines, each with its code.
        .filter(({ groups: [path, , code], head }) => {
          const follows = code.startsWith("NU") && seen.has(`${path} ${code} ${head.number - 1}`);
          seen.add(`${path} ${code} ${head.number}`);
          return !follows || /^NU(?:1101|19)/.test(code);
        })
        .map(({ groups: [path, line, code, text], lines: block }) => {
          const isUnformatted = UNFORMATTED.test(code);
          return {
            category: isUnformatted ? "lint" : categoryOf(code),
            subject: /\.\w+$/.test(path) && !isForeign(ownPath(path)) ? ownPath(path) : undefined,
            error: isUnformatted ? "not formatted with dotnet format" : `${code}: ${text}`,
            place: placeAt(path, line),
            block,
            mend: isUnformatted ? ["dotnet", "format"] : undefined,
            reproduce: code.startsWith("NU") ? ["dotnet", "restore"] : undefined,
            weak: WRAPPER.test(code) ? "wrapper" : undefined,
          };
        })
    );
  },
};

function categoryOf(code: string): Category {
  if (code.startsWith("NU")) return "dependency";
  if (/^(?:MSB|NETSDK)/.test(code)) return "configuration";
  return /^(?:CA|SA|IDE|RCS|S|xUnit)\d/.test(code) ? "lint" : "compile";
}
