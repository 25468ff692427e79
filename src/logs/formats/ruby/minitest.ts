import { amount, blocks, groupsOf, joined, outOf } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { firstPlace, ownPath, placeAt, placesIn } from "../../places.ts";

const TOTALS = /^\d+ runs, \d+ assertions/;

export const minitest: Format = {
  tool: "Minitest",
  ecosystem: "Ruby",
  cues: ["Failure:\n", "Error:\n"],
  read: (lines) =>
    // Rails prints the same without numbers, and with its own command to repeat the test.
    blocks(
      lines,
      /^(?:\d+\) )?(Failure|Error):$/,
      /^\d+ runs, |^(?:\d+\) )?Skipped:| = [\d.]+ s = |^Finished in |^[.FES]+$/,
    ).flatMap(({ lines: block, body: [title, ...body], groups: [kind] }) => {
      const [subject, name, path = "", line = ""] =
        groupsOf(title?.message ?? "", /^([A-Z][^#]*#(test_.*?))(?: \[(.+):(\d+)\])?:$/) ?? [];
      if (!subject || !name) return [];
      const rails = body.find(({ message }) => /^(?:bin\/)?rails test \S+$/.test(message));
      const place = placeAt(path, line) ?? firstPlace(body.slice(1));
      const file =
        body.flatMap(({ message }) => placesIn(message)).find((one) => /test/.test(one.path))?.path ?? ownPath(path);
      return {
        category: "test",
        subject,
        test: kind === "Error" ? "exception" : "assertion",
        error: joined(
          body.filter((one) => one !== rails && !/^(?:---|\+\+\+|@@) /.test(one.message)),
          kind === "Error" ? 1 : 4,
        ),
        place,
        block,
        reproduce: rails?.message.split(" ") ?? (file ? ["ruby", "-Ilib:test", file, "-n", name] : undefined),
      };
    }),
  count: (message) =>
    TOTALS.test(message)
      ? outOf(
          amount(message, /^(\d+)/g),
          amount(message, /\b(\d+) (?:failure|error)/g),
          amount(message, /\b(\d+) skip/g),
        )
      : undefined,
};
