import { type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { type Answer, MAX_BODY_BYTES, mayGoOn } from "./answer.ts";
import {
  brokenOff,
  endpointOf,
  patienceMs,
  proxyUnreachable,
  refusedByProxy,
  silent,
  unreachable,
  unresolved,
  untrusted,
} from "./faults.ts";

/**
 * Prints the body in base64, a line of dashes, and then what curl says: the headers, any error, its figures and its exit
 * code. It writes no file. -q ignores ~/.curlrc, and --globoff keeps one address from becoming many.
 */
const SCRIPT = `exec 3>&1
said=$({ { curl -q -sS --globoff -D /dev/fd/5 -o /dev/fd/4 "$@" 4>&1 >&5 2>&5; echo "exit $?" >&5; } |
  head -c ${MAX_BODY_BYTES + 1} | base64 >&3; } 5>&1)
printf '\\n---\\n%s\\n' "$said"`;

const FIGURES =
  "\\nfigures %{http_code} %{http_connect} %{time_namelookup} %{time_connect} %{time_appconnect} " +
  "%{time_starttransfer} %{time_total} %{remote_ip}\\n";

const CURL_EXIT = { noProxy: 5, noName: 6, noConnection: 7, timeout: 28, untrusted: 60, notInstalled: 127 };

/** One GET from a target's own host, by its curl. */
export async function getOverSsh(call: BuiltInCall, url: URL, sent: Record<string, string>): Promise<Answer> {
  const output = await call.run([
    ...["sh", "-c", SCRIPT, "sh", "--max-time", String(patienceMs(call.command) / 1000), "-w", FIGURES],
    ...Object.entries(sent).flatMap(([name, value]) => ["-H", `${name}: ${value}`]),
    ...["--url", url.href],
  ]);
  const divide = output.indexOf("\n---\n");
  const body = Buffer.from(output.slice(0, divide), "base64");
  const lines = output.slice(divide).split(/\r?\n/);
  const last = (start: string) => lines.findLast((line) => line.startsWith(start))?.slice(start.length) ?? "";
  const figures = last("figures ").replaceAll(",", ".").split(" ");
  const [status = 0, proxyStatus = 0, dns = 0, connect = 0, tls = 0, firstByte = 0, total = 0] = figures.map(Number);
  const seconds = { dns, connect, tls, firstByte, total };
  const answer = { status, headers: headersIn(lines), body, address: figures.at(-1) ?? "", seconds };

  const exitCode = Number.parseInt(last("exit "), 10);
  const endpoint = endpointOf(url);
  const cause = last("curl: (").replace(/^\d+\) /, "");
  if (proxyStatus > 200 || status === 407) throw refusedByProxy(endpoint, proxyStatus || status);
  if (body.length > MAX_BODY_BYTES) return { ...answer, cutShort: "too large" };
  switch (exitCode) {
    case 0:
      return answer;
    case CURL_EXIT.timeout:
      if (status > 0 && mayGoOn(answer.headers)) return { ...answer, cutShort: "still open" };
      throw silent(endpoint, call.command);
    case CURL_EXIT.noProxy:
      throw proxyUnreachable(endpoint, cause);
    case CURL_EXIT.noName:
      throw unresolved(endpoint, cause);
    case CURL_EXIT.noConnection:
      throw unreachable(endpoint, cause);
    case CURL_EXIT.untrusted:
      throw untrusted(endpoint, cause);
    case CURL_EXIT.notInstalled:
      throw new CouldNotSee("curl is not installed on the target's host.");
    default:
      throw brokenOff(endpoint, cause);
  }
}

/** Those of the last answer. A proxy's, or a 103's, may come before it. */
function headersIn(lines: string[]): Answer["headers"] {
  const rest = lines.slice(lines.findLastIndex((line) => line.startsWith("HTTP/")) + 1);
  const headers = new Map<string, string[]>();
  for (const line of rest.slice(0, rest.indexOf(""))) {
    const colon = line.indexOf(":");
    const name = line.slice(0, colon).toLowerCase();
    headers.set(name, [...(headers.get(name) ?? []), Buffer.from(line.slice(colon + 1).trim()).toString("latin1")]);
  }
  return Object.fromEntries(headers);
}
