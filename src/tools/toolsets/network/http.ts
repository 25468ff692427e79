import type { BuiltIn } from "../built-in.ts";
import { MAX_BODY_BYTES } from "./answer.ts";
import { visit } from "./visit.ts";

const WHY_CUT_SHORT = {
  "too large": `The body is over ${MAX_BODY_BYTES / 2 ** 20} MB, so only its start was read.`,
  "still open": "The body does not end, so only its start was read.",
};

export const commands = {
  status: async (call, address) => [String((await visit(call, address)).answer.status)],

  async seconds(call, address) {
    const { answer, secondsBefore } = await visit(call, address);
    // How long we went on reading a stream says nothing of its speed.
    const last = answer.cutShort ? answer.seconds.firstByte : answer.seconds.total;
    return [(secondsBefore + last).toFixed(6)];
  },

  async trace(call, address) {
    const { answer, followed, notFollowed, secondsBefore } = await visit(call, address);
    const { dns, connect, tls, firstByte, total } = answer.seconds;
    const stages = Object.entries({ dns, connect, tls, "first byte": firstByte, total });
    return [
      `status ${answer.status}`,
      `address ${answer.address}`,
      `redirect ${(notFollowed ?? followed.at(-1))?.href ?? ""}`,
      ...stages.map(([stage, seconds]) => `${stage} ${(seconds && secondsBefore + seconds).toFixed(6)}`),
    ];
  },

  async body(call, address) {
    const { answer, notFollowed } = await visit(call, address);
    if (answer.cutShort) call.sawOnlyPart(WHY_CUT_SHORT[answer.cutShort]);
    if (notFollowed) call.sawOnlyPart(`It redirects to ${notFollowed.host}. List that host to read the page there.`);
    const text = await (await import("./body-text.ts")).textOf(call, answer);
    return text === "" ? [] : [text.replace(/\n$/, "")];
  },
} satisfies Record<string, BuiltIn>;
