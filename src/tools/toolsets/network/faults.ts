import { messageOf } from "../../../core/errors.ts";
import type { Command } from "../../../playbook/playbook.ts";
import { CommandFailed, CouldNotSee } from "../built-in.ts";

// The `known` rules of the built-in playbooks match these sentences.

export interface Endpoint {
  /** A name, or an IP address with no brackets. */
  host: string;
  port: number;
}

export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}

/** Half of the command's time, so that silence is the server's failure and not our own time limit. */
export function patienceMs({ timeout }: Command): number {
  return timeout / 2;
}

/** Node gives each of a name's addresses 250 ms, which a distant server that is well may miss. */
export const PATIENT_WITH_EACH_ADDRESS = { autoSelectFamilyAttemptTimeout: 2000 };

export function unresolved({ host }: Pick<Endpoint, "host">, cause: string): CommandFailed {
  return new CommandFailed(`The name ${host} does not resolve (${cause})`);
}

export function unreachable({ host, port }: Endpoint, cause: string): CommandFailed {
  return new CommandFailed(`${host} takes no connection on port ${port} (${cause})`);
}

export function untrusted({ host }: Endpoint, cause: string): CommandFailed {
  return new CommandFailed(`The certificate of ${host} is not accepted: ${cause}`);
}

export function silent({ host, port }: Endpoint, command: Command): CommandFailed {
  return new CommandFailed(`${host} gave no whole answer on port ${port} in ${patienceMs(command) / 1000} s`);
}

export function brokenOff({ host, port }: Endpoint, cause: string): CommandFailed {
  return new CommandFailed(`${host} gave a broken answer on port ${port} (${cause})`);
}

/** A proxy's 5xx tells of the server behind it. Its other refusals are about us. */
export function refusedByProxy({ host, port }: Endpoint, status: number): Error {
  if (status >= 500) return unreachable({ host, port }, `the proxy answers ${status}`);
  return new CouldNotSee(`The proxy answers ${status} for ${host}. Correct its address, or add the host to NO_PROXY.`);
}

export function proxyUnreachable({ host }: Endpoint, cause: string): CouldNotSee {
  return new CouldNotSee(`The proxy cannot be reached (${cause}), so ${host} was not asked.`);
}

/** This machine has run out of something, which says nothing of the server. */
const OUR_OWN = /^(EMFILE|ENFILE|ENOMEM|ENOBUFS|EAI_MEMORY)$/;

/** What a socket's error says of the server, or of us. */
export function faultOf(error: unknown, endpoint: Endpoint, { isProxied = false } = {}): Error {
  if (error instanceof CommandFailed || error instanceof CouldNotSee) return error;
  // A name with several addresses gives one error for each.
  const first = error instanceof AggregateError ? error.errors[0] : error;
  const { code = messageOf(first), syscall } = first as NodeJS.ErrnoException;
  if (OUR_OWN.test(code)) return new CouldNotSee(`This machine could not open a connection (${code}).`);
  if (syscall !== "getaddrinfo" && syscall !== "connect") return brokenOff(endpoint, inWords(code));
  if (isProxied) return proxyUnreachable(endpoint, code);
  return syscall === "connect" ? unreachable(endpoint, code) : unresolved(endpoint, code);
}

function inWords(code: string): string {
  if (code === "ECONNRESET") return "it closed the connection early";
  if (code === "EPROTO") return "the TLS handshake failed; is the port plain HTTP?";
  return code.startsWith("HPE_") ? `it is not valid HTTP: ${code}` : code;
}
