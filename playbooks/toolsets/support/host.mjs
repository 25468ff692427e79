// The http toolset's questions that curl cannot answer: host.mjs dns|days|certificate URL
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { isIP } from "node:net";
import { connect } from "node:tls";

const DAY_MS = 86_400_000;
const [question, address] = process.argv.slice(2);
const url = new URL(address);
const host = url.hostname.replace(/^\[|\]$/g, "");

try {
  console.log(await { dns, days, certificate }[question]());
} catch (error) {
  console.error(`${url.host}: ${error.message || error.code}`);
  process.exitCode = 1;
}

async function dns() {
  return (await lookup(host, { all: true })).map((found) => found.address).join("\n");
}

async function days() {
  return String(Math.floor((Date.parse((await handshake()).valid_to) - Date.now()) / DAY_MS));
}

async function certificate() {
  const { subject, subjectaltname, issuer, valid_from, valid_to, distrust } = await handshake();
  return [
    `names: ${subjectaltname ?? subject?.CN}`,
    `issuer: ${issuer?.CN ?? issuer?.O}`,
    `valid from: ${valid_from}`,
    `valid to: ${valid_to}`,
    `trusted: ${distrust ? `no (${distrust})` : "yes"}`,
  ].join("\n");
}

async function handshake() {
  if (url.protocol !== "https:") throw new Error("only an https:// address has a certificate");
  // A bad certificate is what we came to see, and nothing is sent over the connection.
  const socket = connect({
    host,
    port: url.port || 443,
    servername: isIP(host) ? "" : host,
    rejectUnauthorized: false,
  });
  socket.setTimeout(15_000, () => socket.destroy(new Error("no answer in 15 s")));
  await once(socket, "secureConnect");
  const found = { ...socket.getPeerCertificate(), distrust: socket.authorizationError };
  socket.destroy();
  return found;
}
