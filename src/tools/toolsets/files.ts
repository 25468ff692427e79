import { decode, encodingOf } from "../../core/decode.ts";
import type { BuiltIn } from "./built-in.ts";

export const commands = {
  /** grep counts in a log of any size, but finds no word in UTF-16. */
  async count(call, text, path) {
    const hex = await call.run(["od", "-An", "-v", "-tx1", "-N256", "--", path]);
    const start = Buffer.from(hex.replace(/\s/g, ""), "hex");
    if (encodingOf(start) !== "utf-8") {
      const lines = (await call.run(["cat", "--", path])).normalize().split("\n");
      return [String(lines.filter((line) => line.includes(text.normalize())).length)];
    }
    // Every byte is a letter in Latin-1, so this asks only about zero bytes, and a letter that is cut in two is no fault.
    if (decode(start, "latin1").isUndecoded) call.sawOnlyPart(`${path} is not UTF-8 text, so it cannot be searched.`);
    const spellings = ["NFC", "NFD"].flatMap((form) => ["-e", text.normalize(form)]);
    const total = (await call.run(["grep", "-acF", ...spellings, "--", path])).trim();
    return [total];
  },
} satisfies Record<string, BuiltIn>;
