import { existsSync, readFileSync, statSync } from "node:fs";
import { type ClientRequest, type IncomingMessage, request as requestHttp } from "node:http";
import type { SecureContext } from "node:tls";
import { proxyAgentFor } from "../../../core/http.ts";
import type { BuiltInCall } from "../built-in.ts";
import {
  endpointOf,
  faultOf,
  PATIENT_WITH_EACH_ADDRESS,
  patienceMs,
  refusedByProxy,
  silent,
  untrusted,
} from "./faults.ts";

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep the authorities that the machine trusts. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** Node is stricter about headers than visitors are, and a page that they can read is not down. */
const LIKE_A_BROWSER = { insecureHTTPParser: true, maxHeaderSize: 256 * 1024, ...PATIENT_WITH_EACH_ADDRESS };

interface Conversation<Result> {
  /** Lets the handshake end although the certificate is bad. */
  acceptsAnyCertificate?: boolean;
  headers?: Record<string, string>;
  /** Is given the request before any of it is sent. */
  hold(request: ClientRequest, ends: Ends<Result>): void;
}

interface Ends<Result> {
  resolve(result: Result): void;
  reject(error: unknown): void;
  /** Replaces the failure that otherwise comes when the server has had its time. */
  atDeadline(instead: () => void): void;
}

/**
 * Opens a connection of its own to an address, through the proxy if the command's variables name one, and closes it once
 * the conversation has a result. It rejects with a `CommandFailed` or a `CouldNotSee`.
 */
export async function converse<Result>(
  { command, env, signal }: BuiltInCall,
  url: URL,
  { acceptsAnyCertificate, headers, hold }: Conversation<Result>,
): Promise<Result> {
  const isSecure = url.protocol === "https:";
  const hasProxy = isSecure ? env.https_proxy || env.HTTPS_PROXY : env.http_proxy;
  const proxy = hasProxy ? await proxyAgentFor(url, signal) : undefined;
  const start = isSecure ? (await import("node:https")).request : requestHttp;
  const tls = isSecure && { secureContext: await authorities(env), rejectUnauthorized: !acceptsAnyCertificate };
  const endpoint = endpointOf(url);
  signal.throwIfAborted();

  // A connection or a TLS session that is used again would hide a fault that every new visitor meets.
  const request = start(url, { agent: proxy ?? false, headers, ...tls, ...LIKE_A_BROWSER });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<Result>((resolve, reject) => {
      let giveUp = () => reject(silent(endpoint, command));
      const atDeadline = (instead: () => void) => {
        giveUp = instead;
      };
      timer = setTimeout(() => giveUp(), patienceMs(command));
      signal.addEventListener("abort", () => reject(signal.reason));
      // Bytes after a whole answer are an error to Node, and nothing to a browser.
      let answer: IncomingMessage | undefined;
      request.on("response", (response) => {
        answer = response;
      });
      request.on("error", (error) => answer?.complete || reject(error));
      request.on(
        "proxyConnect",
        ({ statusCode }) => statusCode === 200 || reject(refusedByProxy(endpoint, statusCode)),
      );
      request.on("response", ({ statusCode }) => proxy && statusCode === 407 && reject(refusedByProxy(endpoint, 407)));
      hold(request, { resolve, reject, atDeadline });
    });
  } catch (error) {
    const { authorizationError } = (request.socket ?? {}) as { authorizationError?: string };
    if (authorizationError) throw untrusted(endpoint, (error as Error).message);
    throw faultOf(error, endpoint, { isProxied: proxy !== undefined });
  } finally {
    clearTimeout(timer);
    request.destroy();
  }
}

/** Reading the authorities takes longer than many requests, so they are kept until one of their files changes. */
let kept: { key: string; context: SecureContext } | undefined;

/** Those that the machine trusts, as curl and a browser on it would, or else Node's own; and those that variables name. */
async function authorities(env: NodeJS.ProcessEnv): Promise<SecureContext> {
  const { createSecureContext, rootCertificates } = await import("node:tls");
  const system = SYSTEM_BUNDLES.find(existsSync);
  const files = [system, env.CURL_CA_BUNDLE, env.NODE_EXTRA_CA_CERTS].flatMap((file) => file || []).filter(existsSync);
  const key = files.map((file) => `${file} ${statSync(file).mtimeMs}`).join("\n");
  if (kept?.key !== key) {
    const ca = [...(system ? [] : rootCertificates), ...files.map((file) => readFileSync(file))];
    kept = { key, context: createSecureContext({ ca }) };
  }
  return kept.context;
}
