import { blocks, firstMatch, joined, matches, outdented, testEnding } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { ownPath, placeAt } from "../../places.ts";

/** `dart analyze` puts the place before the message, and `flutter analyze` after it. */
const ANALYZER = /^(error|warning|info) (?:- (\S+\.dart):(\d+):\d+ - (.+) - |• (.+) • (\S+\.dart):(\d+):\d+ • )(\w+)$/;
const TEST = /^\d+:\d\d \+\d+(?: ~\d+)? -\d+: (?:(\S+\.dart): )?(.+) \[E\]$/;

export const dart: Format = {
  tool: "Dart and Flutter",
  ecosystem: "Other languages",
  cues: [".dart"],
  read(lines) {
    const issues = matches(lines, ANALYZER).map(({ groups, lines: block }): Reported => {
      const [level, path, line, text, flutterText, flutterPath, flutterLine, rule] = groups;
      return {
        category: level === "error" ? "compile" : "lint",
        subject: path || flutterPath,
        error: `${text || flutterText} (${rule})`,
        place: placeAt(path || flutterPath, line || flutterLine),
        block,
        weak: level === "error" ? undefined : "warning",
      };
    });
    const tests = blocks(lines, TEST, outdented).map(({ groups: [path, name], body, lines: block }): Reported => {
      const frame = body.findIndex(({ message }) => /^\S+\.dart \d+:\d+|^package:\S+ /.test(message));
      const error = joined(body.slice(0, frame < 0 ? undefined : frame));
      const [file, line = ""] = firstMatch(body, /^(?!package:)(\S+\.dart) (\d+):\d+/) ?? [];
      const subject = path ? `${ownPath(path)}: ${name}` : name;
      return {
        category: "test",
        subject,
        test: testEnding(error),
        error,
        place: file ? placeAt(file, line) : undefined,
        block,
      };
    });
    return [...issues, ...tests];
  },
};
