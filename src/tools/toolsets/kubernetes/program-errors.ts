import type { Log } from "./cluster.ts";
import { type Meaning, meaningOf } from "./fault.ts";

export const UNRESOLVED =
  /no such host|UnknownHost|ENOTFOUND|EAI_AGAIN|Name or service not known|Name does not resolve|failure in name resolution|(?:could not|couldn't|can't|cannot|unable to|failed to) (?:resolve|translate) (?:host|address|['"])|host not found|NXDOMAIN|bad address|produced zero addresses|DNS resolution failed|server misbehaving|Unknown (?:MySQL )?server host|lookup \S{1,253} on /i;
export const UNREACHABLE =
  /connection refused|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|i\/o timeout|connect(?:ion)? timed? ?out|no route to host|network is unreachable|no reachable servers|no healthy upstream|upstream connect error|Connect(?:ion)?(?:Exception|Error)|(?:could not|couldn't|can't|cannot|unable to|failed to|able to) connect|error (?:while dialing|connecting)|Communications link failure|connect\(\) failed|code = Unavailable|No (?:instances|servers) available|deadline[ _]?exceeded|Client\.Timeout|ConnectTimeout/i;

/** A collector of traces or metrics. Programs are often given one that was never installed, and work without it. */
export const TELEMETRY = /jaeger|zipkin|statsd|\botlp\b|\b(?:otel|opentelemetry)-?col/i;
const IS_UP =
  /\b(?:listening (?:on|at)|server (?:has )?started|started (?:server|\w{1,80} in \d)|application start(?:ed|up complete)|ready to accept|connected to)\b|msg"?[=:]"?serving/i;

export const LOGIN_REFUSED =
  /authentication failed|Access denied for user|WRONGPASS|NOAUTH|invalid (?:username-)?password|invalid credentials|Login failed for user|ACCESS_REFUSED|bad auth|AuthenticationFailed|requires authentication|not authorized on|401 Unauthorized/i;

/** The more particular comes first, since drivers wrap a refused login in "could not connect". */
// biome-ignore format: a table reads best with one row on each line
const ERRORS: Meaning[] = [
  [/is forbidden: User "([^"]{1,300})" cannot/, "its service account lacks an RBAC permission", "Grant $1 what the error names."],
  [LOGIN_REFUSED, "its login is refused (wrong credentials)", "Compare the user and password that it is given with those that the server has."],
  [/address (?:already )?in use|EADDRINUSE|port \d{1,5} (?:is|was) already in use/i, "the port that it wants is already in use", "Give each container of the pod a port of its own. With hostNetwork, see what holds the port on the node."],
  [/too many (?:connections|clients)|connection slots are reserved|max number of clients|max_user_connections/i, "its database has no connection left", "Raise the server's limit of connections, or shrink the clients' pools."],
  [/Unknown database|database "[^"]{1,100}" does not exist/, "its database does not exist", "Create the database, or correct its name."],
  [/OutOfMemoryError|heap out of memory|out of memory|\bMemoryError/i, "it runs out of memory", "Raise its heap and its memory limit."],
  [/no space left on device|ENOSPC|disk quota exceeded/i, "its disk is full", "Free the volume, or enlarge it."],
  [/read-only file system|EROFS/i, "it writes to a read-only file system", "Mount a writable volume at that path."],
  [/permission denied|EACCES|operation not permitted|AccessDeniedException/i, "it lacks a permission", "Compare its runAsUser, fsGroup and capabilities with what it is trying to use."],
  [/exec format error/, "its image is built for another architecture", "Build the image for the node's architecture."],
  [/x509: |certificate (?:verify failed|has expired)|PKIX path|SSLHandshakeException/i, "a TLS certificate is not accepted", "Renew the certificate, or give it the authority that signed it."],
  [UNRESOLVED, "a host name does not resolve in DNS", "Correct the address that it is given, or create the Service."],
  [UNREACHABLE, "it cannot connect to a server that it needs", "Check the address and port that it is given, and that the server runs."],
  [/(?:environment variable|env var)\b.{0,80}(?:not set|missing|required|not defined)|missing (?:required )?env|Could not resolve placeholder/i, "a variable that it needs is not set", "Set the variable that the error names."],
  [/no such file or directory|ENOENT|FileNotFound|command not found/i, "a file that it needs is missing", "Check its command, and what is mounted at that path."],
];

/** How far from the reader's line, or from the end of the log, the reason is looked for. */
const NEAR_LINES = 5;
const LAST_LINES = 20;
const RECENT_LINES = 100;

export interface ProgramError {
  line: string;
  /** Absent for an error of the program's own making. */
  meaning?: { why: string; next: string };
  /** It failed to reach another server. */
  isOfNetwork: boolean;
  /** The line is only the log's last words. */
  isGuess: boolean;
}

/** The error that a log ends in. An earlier one that the program outlived, such as a retry, is not its cause. */
export function errorIn({ lines, failure }: Log): ProgramError | undefined {
  const isSure = failure !== undefined && !failure.isGuess;
  // A stack trace gives its root cause last.
  const last = isSure
    ? lines.slice(Math.max(0, failure.index - (saysLittle(failure.error) ? NEAR_LINES : 0)))
    : withoutOutlived(lines).slice(-LAST_LINES);
  const near = last.filter((line) => !TELEMETRY.test(line)).reverse();
  const candidates = isSure ? [failure.error, ...near] : near;
  for (const known of ERRORS) {
    const line = candidates.find((text) => known[0].test(text));
    const isRemote = known[0] === UNRESOLVED || known[0] === UNREACHABLE;
    if (line) return { line, meaning: meaningOf(line, [known]), isOfNetwork: isRemote, isGuess: false };
  }
  const line = failure?.error || lines.findLast((text) => text.trim() !== "");
  return line ? { line, isOfNetwork: false, isGuess: !isSure } : undefined;
}

/** The errors about other servers that a program still has, newest first. */
export function networkErrorsIn(lines: string[]): string[] {
  return withoutOutlived(lines.slice(-RECENT_LINES)).filter(isOfNetwork).reverse();
}

function isOfNetwork(line: string): boolean {
  return UNREACHABLE.test(line) || UNRESOLVED.test(line);
}

/** Programs retry, or do without, while they start. Once one says that it is up, those failures are over. */
function withoutOutlived(lines: string[]): string[] {
  const upAt = lines.findLastIndex((line) => IS_UP.test(line) && !/error|fail|\bnot\b/i.test(line));
  return lines.filter((line, index) => index > upAt || !isOfNetwork(line));
}

/** "Exiting" or "startup failed" only sums up the lines above it. */
function saysLittle(error: string): boolean {
  return /\b(?:exiting|aborting|giving up|shutting down|(?:startup|run) failed|failed to start)\b/i.test(error);
}

/** The ports on which a log says that its program listens. */
export function listeningIn({ lines }: Log): number[] {
  const said = lines.filter(
    (line) =>
      /listen|serving|start(?:ed|ing)|running (?:on|at)/i.test(line) && !/error|fail|metric|debug|pprof/i.test(line),
  );
  const ports = said.flatMap(
    (line) => line.match(/(?:\bport(?:\(s\))?[\s:="]{1,4}|(?:\.\d{1,3}|\]|localhost|[\s"=]):)(\d{2,5})\b/i)?.[1] ?? [],
  );
  return [...new Set(ports.map(Number))];
}
