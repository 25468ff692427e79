import type { DetailedPeerCertificate, TLSSocket } from "node:tls";
import { type BuiltIn, type BuiltInCall, CommandFailed } from "../built-in.ts";
import { converse } from "./connection.ts";

const DAY_MS = 86_400_000;

interface Handshake {
  own: DetailedPeerCertificate;
  /** Of the site's own and those that vouch for it. Visitors are turned away from the day that any of them expires. */
  firstToExpire: DetailedPeerCertificate;
  distrust?: string;
}

export const commands = {
  days: async (call, address) => [String(daysLeft((await handshake(call, address)).firstToExpire))],

  async certificate(call, address) {
    const { own, firstToExpire, distrust } = await handshake(call, address);
    const inChain = `in its chain: ${nameOf(firstToExpire.subject)}, which has ${daysLeft(firstToExpire)} days left`;
    return [
      `names: ${own.subjectaltname ?? own.subject?.CN}`,
      `issuer: ${nameOf(own.issuer)}`,
      `valid from: ${own.valid_from}`,
      `valid to: ${own.valid_to}`,
      `trusted: ${distrust ? `no (${distrust})` : "yes"}`,
      ...(firstToExpire === own ? [] : [inChain]),
    ];
  },
} satisfies Record<string, BuiltIn>;

function handshake(call: BuiltInCall, address: string): Promise<Handshake> {
  const url = new URL(address);
  if (url.protocol !== "https:") throw new CommandFailed(`${address} has no certificate, since it is not https`);
  return call.shared(url.host, () =>
    converse<Handshake>(call, url, {
      // A bad certificate is what we came to see, and the request is never sent.
      acceptsAnyCertificate: true,
      hold(request, { resolve }) {
        request.on("socket", (socket) => socket.on("secureConnect", () => resolve(seenOn(socket as TLSSocket))));
      },
    }),
  );
}

function seenOn(socket: TLSSocket): Handshake {
  const own = socket.getPeerCertificate(true);
  // A set visits what is added to it, and a root is its own issuer.
  const chain = new Set([own]);
  for (const { issuerCertificate } of chain) if (issuerCertificate) chain.add(issuerCertificate);
  // If it is trusted all the same, an expired one is a leftover that the server sends and no client needs.
  const needed = [...chain].filter((each) => !socket.authorized || daysLeft(each) >= 0);
  const [firstToExpire = own] = needed.sort((a, b) => daysLeft(a) - daysLeft(b));
  return { own, firstToExpire, distrust: socket.authorized ? undefined : String(socket.authorizationError) };
}

function daysLeft({ valid_to }: DetailedPeerCertificate): number {
  return Math.floor((Date.parse(valid_to) - Date.now()) / DAY_MS);
}

function nameOf(names: DetailedPeerCertificate["subject"] | undefined): string {
  return String(names?.CN ?? names?.O ?? "an unnamed authority");
}
