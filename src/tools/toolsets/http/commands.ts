import { lookup } from "node:dns/promises";
import { messageOf } from "../../../core/errors.ts";
import { type BuiltIn, CommandFailed } from "../built-in.ts";

export const commands = {
  async dns(_, address) {
    const { host, hostname } = new URL(address);
    const found = await lookup(hostname.replace(/^\[|\]$/g, ""), { all: true }).catch((error) => {
      throw new CommandFailed(`${host}: ${messageOf(error)}`);
    });
    return found.map((each) => each.address);
  },
} satisfies Record<string, BuiltIn>;
