import { lookup } from "node:dns/promises";
import type { BuiltIn } from "../built-in.ts";
import { endpointOf, faultOf } from "./faults.ts";

export const commands = {
  /** It asks as a program on this machine does, so /etc/hosts and search domains count. */
  async addresses(_, address) {
    const endpoint = endpointOf(new URL(address));
    const found = await lookup(endpoint.host, { all: true }).catch((error) => Promise.reject(faultOf(error, endpoint)));
    return found.map((each) => each.address);
  },
} satisfies Record<string, BuiltIn>;
