import type { Line } from "../core/evidence/source.ts";
import type { Failure } from "./failure.ts";

export interface Infrastructure {
  kind: "runner" | "network" | "quota" | "disk";
  line: Line;
}

/** Faults that no change to the code would mend. */
// biome-ignore format: a table reads best with one row on each line
export const FAULTS: [Infrastructure["kind"], RegExp][] = [
  ["disk", /No space left on device|no space left on device|ENOSPC: no|not enough space on the disk|Disk quota exceeded/],
  ["runner", /runner has received a shutdown signal|lost communication with the server|was not acquired by Runner|Job failed \(system failure\)|Agent went offline|pod failed to come online|Cannot connect to the Docker daemon/],
  ["quota", /[Rr]ate limit (exceeded|reached)|toomanyrequests|429:? \(?Too Many Requests|storage quota has been hit|[Qq]uota exceeded|spending limit needs|exceeded (your|a secondary) rate limit/],
  ["network", /Could not resolve host|Temporary failure (in name resolution|resolving)|\b(EAI_AGAIN|ECONNRESET|ETIMEDOUT|ESOCKETTIMEDOUT)\b|Network is unreachable|TLS handshake timeout|: i\/o timeout|socket hang up|Client\.Timeout exceeded while awaiting|stream ID \d+; INTERNAL_ERROR/],
  ["network", /[Cc]onnect(ion)? (timed out|reset by peer)|Read timed out|RPC failed; |remote end hung up|Failed to connect to \S+ port|trouble with your network|Failed to make request after \d+ attempts: Request timeout|failed, try again later|HttpError: .*try again later|Our services aren't available|No server is currently available/],
  ["network", /\b50[0234]:? {1,2}\(?(Server Error|Internal Server Error|Bad Gateway|Service (Temporarily )?Unavailable|Gateway Time-?out)|(HTTP( [Ee]rror| Status)?|returned error|status code|HTTP response):? 50[234]\b|returned error: 500\b/],
  ["network", /(Bad Gateway|Service Unavailable|Gateway Time-?out)\W{1,3}50[234]\b|too many 50[0234] error responses|(, got|\b[Ss]tatus( [Cc]ode)?|[Rr]esponse [Cc]ode|HTTP\/[\d.]{1,3}|responded with|bad response|\bcode)[:=]? [E(]?50[234]\b|\bGET \S{1,300} - 50[234]\b|Net::HTTP(ServiceUnavailable|BadGateway|GatewayTimeout)|ERR_PNPM_FETCH_50[234]/],
];

/** A service that the job itself starts is the job's own business. */
const LOCAL = /localhost|127\.0\.0\.1|\[?::1\b|0\.0\.0\.0/;

/** A package manager's last word when a download failed. It gives the reason on another line. */
const NOT_FETCHED =
  /\b(?:error occurred while installing|(?:could not|failed to|unable to) (?:fetch|download|get|load|retrieve))\b/i;

/** A false "not your fault" is worse than none, so a fault counts only where it is what stopped the step. */
export function infrastructureOf(
  { category, isTest, error, lines, tool, passedOnRetry }: Failure,
  ending: (Line & { noise?: string; isUsual: boolean })[],
): Infrastructure | undefined {
  if (passedOnRetry || category === "lint") return undefined;
  const own = lines.flatMap((line) => faultIn(line) ?? []);
  const stated = faultIn({ number: lines[0]?.number ?? 0, text: error });
  const inError = stated && (own.find(({ kind }) => kind === stated.kind) ?? stated);
  if (isTest || category === "test" || category === "compile") {
    return inError?.kind === "disk" && !/assert|expect/i.test(error) ? inError : undefined;
  }
  if (inError || (tool && category !== "unknown" && category !== "infrastructure" && category !== "dependency"))
    return inError;
  const skipped = new Set(ending.filter(({ noise, isUsual }) => noise || isUsual).map(({ number }) => number));
  const hasOwnReason = tool && category === "dependency" && !NOT_FETCHED.test(error);
  const around = [...own, ...(hasOwnReason ? [] : ending.flatMap((line) => faultIn(line) ?? []))];
  return around.find(({ line }) => !skipped.has(line.number) && !/warn|retrying/i.test(line.text));
}

export function faultIn({ number, text }: Line): Infrastructure | undefined {
  const kind = FAULTS.find(([, pattern]) => pattern.test(text))?.[0];
  if (!kind || (kind === "network" && LOCAL.test(text))) return undefined;
  return { kind, line: { number, text } };
}
