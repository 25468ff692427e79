import { sameSecret } from "../../flows/monitor/alerts/signature.ts";

/** Who may use the server. */
export interface Access {
  token: string;
  /** It sits in crontabs, so it is good for pings alone. */
  pingToken?: string;
  /** Where people reach it, when that is through a proxy. */
  publicUrl?: URL;
}

export interface Denial {
  status: 401 | 403;
  reason: string;
}

const WHERE_THE_TOKEN_IS = `It is the server's AGENT_REACH_TOKEN, or else the file "token" in its state folder.`;

type Header = (name: string) => string | undefined;

/** Refuses what a browser sends for another site's page. Only a link to one of our pages (`isPage`) may be followed. */
export function checkOrigin(header: Header, { publicUrl }: Access, { isPage = false } = {}): Denial | undefined {
  const origin = header("origin");
  const isOwnOrigin = origin === undefined || origin === publicUrl?.origin || parseUrl(origin)?.host === header("host");
  const isOwnSite = ["same-origin", "none"].includes(header("sec-fetch-site") ?? "none");
  if (isOwnOrigin && (isOwnSite || (isPage && header("sec-fetch-dest") === "document"))) return undefined;
  return { status: 403, reason: "A page on another origin may not use this server." };
}

/** The token comes as a bearer token or, from a browser, as the password of any user name. */
export function checkToken(header: Header, { token }: Access): Denial | undefined {
  const [, scheme = "", value = ""] = header("authorization")?.match(/^(bearer|basic) +(\S.*)$/i) ?? [];
  const given = scheme.toLowerCase() === "basic" ? passwordIn(value) : value;
  if (sameSecret(given, token)) return undefined;
  const fault = scheme ? "The token is wrong" : "A token is needed";
  return { status: 401, reason: `${fault}. Send it as "Authorization: Bearer <token>". ${WHERE_THE_TOKEN_IS}` };
}

export function checkPingToken(header: Header, { token, pingToken = token }: Access): Denial | undefined {
  if (!checkToken(header, { token }) || !checkToken(header, { token: pingToken })) return undefined;
  return {
    status: 401,
    reason: `A ping needs the server's AGENT_REACH_PING_TOKEN, as "Authorization: Bearer <token>".`,
  };
}

/** The user name of a browser's login. It is whatever the person typed, so it says who acted and grants nothing. */
export function userOf(authorization: string | undefined): string | undefined {
  const login = authorization?.match(/^basic +(\S.*)$/i)?.[1] ?? "";
  return (
    Buffer.from(login, "base64")
      .toString()
      .match(/^([^:]*):/)?.[1]
      ?.trim() || undefined
  );
}

function passwordIn(login: string): string {
  const text = Buffer.from(login, "base64").toString();
  return text.slice(text.indexOf(":") + 1);
}

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}
