import type { Category } from "../../../core/report/report.ts";
import { blocks, firstMatch, joined } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { gravest } from "./advisories.ts";
import { THROWN } from "./errors.ts";

const PREFIX = /^npm (?:error|ERR!)(?: +|$)/;
const FIELD = /^(?:code|errno|syscall|path|workspace|location|command|A complete log)\b/;
/** The word that npm repeats before each line of some errors. */
const TOPIC = /^(?:notarget|notsup|engine|enoent|network|need auth|JSON\.parse|40\d) +/;
const SETUP = /^(?:ENOENT|EJSONPARSE|ENEEDAUTH|E401|E403|EOTP|EACCES|EPUBLISHCONFLICT|EPRIVATE)$/;

export const npm: Format = {
  tool: "npm",
  ecosystem: "JavaScript",
  cues: ["npm error", "npm ERR!", "# npm audit report"],
  read(lines) {
    const own = lines.filter(({ message }) => PREFIX.test(message)).map(withoutPrefix);
    const reports = blocks(own, /^code (\S+)$|^(Missing script: .*)/i);
    return [
      ...reports.flatMap(({ lines: block, groups: [code, script] }) => failure(code, script, block)),
      ...audit(lines),
    ];
  },
};

function withoutPrefix(line: OutputLine): OutputLine {
  return { ...line, message: line.message.replace(PREFIX, "").replace(TOPIC, "") };
}

function failure(code: string, script: string, block: OutputLine[]): Reported[] {
  if (script) return [{ category: "configuration", error: script, block: block.slice(0, 1) }];
  if (code === "ELIFECYCLE" || /^\d+$/.test(code)) return failedScript(block);
  const text = block.filter(({ message }) => message !== "" && !FIELD.test(message));
  const pick = (pattern: RegExp, most: number) => text.filter(({ message }) => pattern.test(message)).slice(0, most);
  if (firstMatch(text, /can only install packages when/)) {
    const details = pick(/^(?:Missing|Invalid): /, 1);
    const error = `package-lock.json is out of step with package.json. ${joined(details)}`;
    return [
      { category: "dependency", error, block, shown: [...text.slice(0, 1), ...details], mend: ["npm", "install"] },
    ];
  }
  const conflict = text.findIndex(({ message }) => message === "Could not resolve dependency:");
  const details = {
    ERESOLVE: conflict < 0 ? [] : [...text.slice(conflict, conflict + 2), ...pick(/^Found: /, 1)],
    EUSAGE: text.slice(0, text[0]?.message.endsWith(" or") ? 2 : 1),
    EBADENGINE: [...pick(/^Not compatible/, 1), ...pick(/^(?:Required|Actual):/, 2)],
  }[code];
  const category: Category = SETUP.test(code) ? "configuration" : "dependency";
  return [
    {
      category,
      error: `${code}: ${joined(details?.length ? details : text.slice(0, 1))}`.replace(/ Run an install .*/, ""),
      block,
    },
  ];
}

/** npm repeats the output of a dependency's install script. That of the project's own scripts stands above. */
function failedScript(block: OutputLine[]): Reported[] {
  const reason = block.find(
    ({ message }) => THROWN.test(message.replace(/^gyp ERR! stack /, "")) || /\berror: /.test(message),
  );
  const [path] = firstMatch(block, /^path (.*)/) ?? [];
  if (!reason || !path) return [];
  const subject = `install script of ${path.replace(/^.*node_modules[\\/]/, "")}`;
  return [{ category: "dependency", subject, error: reason.message, block, shown: [...block.slice(0, 4), reason] }];
}

function audit(lines: OutputLine[]): Reported[] {
  const advisories = blocks(lines, /^# npm audit report$/, /^\d+ .*vulnerabilit/)
    .flatMap(({ body }) => blocks(body, /^(\S+) {2}\S.*$/, /^$/))
    .flatMap(({ lines: block, groups: [name] }) => {
      const [level] = firstMatch(block, /^Severity: (\w+)/) ?? [];
      const [title] = firstMatch(block, /^(.*) - https:\/\//) ?? [];
      return level && title ? { name, level, title, block } : [];
    });
  return gravest(advisories, ["npm", "audit"]);
}
