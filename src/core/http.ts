import type { Agent } from "node:http";
import type { RequestInit, Response } from "node-fetch";

export type { RequestInit as HttpRequest, Response as HttpResponse };

/** No reply came. The message names no address, because a webhook's address is a secret. */
export class ConnectionError extends Error {
  readonly isProxied: boolean;
  /** No authority that Node knows has signed the server's certificate. */
  readonly isUntrusted: boolean;

  constructor(code: string, isProxied: boolean) {
    const isUntrusted = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code);
    const advice = isUntrusted ? "; to trust its authority, set NODE_EXTRA_CA_CERTS" : "";
    super(`${code}${isProxied ? ", through the proxy" : ""}${advice}`);
    this.isProxied = isProxied;
    this.isUntrusted = isUntrusted;
  }
}

/**
 * Every request that Agent-Reach makes. It rejects with a ConnectionError, or with the signal's reason.
 *
 * Node's own fetch will not do: it ignores the proxy variables, gives up on a model that thinks for five minutes, can
 * wait for ever on a connection that is closed at once, and takes longer to load than a whole triage.
 */
export async function request(url: string | URL, init: RequestInit & { signal: AbortSignal }): Promise<Response> {
  const { default: fetch } = await import("node-fetch");
  const hasProxy = Object.entries(process.env).some(([name, value]) => value && /^(https?|all)_proxy$/i.test(name));
  const agent = hasProxy ? await proxyChooser() : undefined;
  try {
    return await fetch(url, { ...init, agent });
  } catch (error) {
    init.signal.throwIfAborted();
    const code = error instanceof Error && "code" in error && error.code ? String(error.code) : "no connection";
    throw new ConnectionError(code, agent?.proxied ?? false);
  }
}

/** What sends a request for this address through the proxy, if the variables name one. The signal ends its connection. */
export async function proxyAgentFor(url: URL, signal: AbortSignal): Promise<Agent | undefined> {
  return (await proxyChooser(signal))(url);
}

/** It is asked again at each redirect, since NO_PROXY may name one host and not the next. */
async function proxyChooser(signal?: AbortSignal) {
  const [{ getProxyForUrl }, { HttpProxyAgent }, { HttpsProxyAgent }] = await Promise.all([
    import("proxy-from-env"),
    import("http-proxy-agent"),
    import("https-proxy-agent"),
  ]);
  function choose({ href, protocol }: URL): Agent | undefined {
    const found = getProxyForUrl(href);
    choose.proxied = found !== "";
    if (!found) return undefined;
    // To `proxy:3128` the library adds the target's scheme, where curl and git add http.
    const proxy = Object.values(process.env).includes(found) ? found : found.replace(/^https:/, "http:");
    return protocol === "https:" ? new HttpsProxyAgent(proxy, { signal }) : new HttpProxyAgent(proxy, { signal });
  }
  choose.proxied = false;
  return choose;
}
