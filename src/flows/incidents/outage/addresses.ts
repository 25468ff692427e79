// Hosts and services in text. Each is given in lower case as `name` or `name:port`, and this machine is `localhost`.

const MAX_LINE_CHARS = 1000;
const MAX_PER_ERROR = 5;
const DEFAULT_PORTS: Record<string, string> = { http: "80", https: "443", postgres: "5432", postgresql: "5432" };

const NAME = String.raw`(?:\[[\da-f:]{2,39}\]|[a-z\d][\w.-]{0,99})`;
const PLACE = String.raw`(?<place>${NAME}(?::\d{1,5})?)`;
const PLACE_WITH_PORT = String.raw`(?<place>${NAME}:\d{1,5})`;
const URL_IN_TEXT = new RegExp(String.raw`\b(?<scheme>[a-z]{2,12})://(?:[^\s/@]{1,200}@)?${PLACE}\S*`, "g");
/** As libpq, curl, ssh and urllib3 write it: `db (10.0.0.5), port 5432`. */
const PORT_IN_WORDS = /(?: \([\da-f.:]{2,39}\))?,? port[ =](\d{1,5})/g;

const SAYS_UNREACHABLE =
  /refused|timed out|timeout|unreachable|unavailable|no route|no response|no such host|not known|is down|reset by peer|takes no connection|\be(?:conn|timedout|notfound|hostunreach|ai_again)|(?:not|n't|unable to|failed to) (?:connect|reach|resolve|translate|answer|respond)|connect(?:ion|ing) (?:to .{1,120})?failed/;
const REACHING = "(?:connect(?:ion|ing)? to|reach(?:ing)?|resolve|translate|calling)";
/** Only these positions name what could not be reached. Elsewhere a word may be a file, a user or the speaker. */
const BEFORE_PLACE = `(?:${REACHING}|lookup|upstream|server (?:at|on)|dial tcp|refused(?::| by)|unreachable:|(?:no route to|no such) host|e(?:connrefused|connreset|timedout|notfound|hostunreach|ai_again))`;
const AFTER_PLACE =
  "(?:is down|(?:is )?unreachable|(?:is )?unavailable|refused|timed out|did not answer|does not resolve|- no response)";
const FAILED_CONNECTION = "(?:(?:connect|read|write): )?connection (?:refused|timed out|reset)";
const MENTIONS = [
  String.raw`\b(?=${BEFORE_PLACE}:?[ =](?:the )?${PLACE}(?![\w/]|:/))`,
  // What kind of thing it is may come first: "reach host db1", "connect to postgres at db1".
  String.raw`\b${REACHING} (?:the )?(?:host(?: name)?|service|server|database|\w+(?: \w+)? (?:at|on)):?[ =]${PLACE}(?![\w/]|:/)`,
  String.raw`(?:\bhost[ =]|refused \()${PLACE_WITH_PORT}`,
  // In "nginx on web1 is down", the host itself may be well.
  String.raw`(?<![\w./:-])(?<!\bon (?:\w+ )?)${PLACE}:? ${AFTER_PLACE}`,
  String.raw`(?<![\w./:-])${PLACE_WITH_PORT}:? (?:${AFTER_PLACE}|${FAILED_CONNECTION})`,
  // A name with a dot and no port would here be as likely a module's as a host's.
  String.raw`(?<![\w./:-])(?<place>[\w-]{1,63}):? ${FAILED_CONNECTION}`,
  String.raw`(?<![\w./:-])${PLACE} is unreachable`,
].map((pattern) => new RegExp(pattern, "g"));
const BEFORE_REQUESTED_URL = new RegExp(
  String.raw`\b(?:${BEFORE_PLACE}|${REACHING} [\w ]{1,40} (?:at|on)|request(?:ing| to)|fetch(?:ing)?|for url):? $`,
);
const BEFORE_LINK = /\b(?:see|runbook|dashboard|docs|details)\b[\w :(<]{0,15}$/;
const NOT_NAMES =
  /^(?:server|service|host|name|port|connect|connection|request|read|write|query|operation|command|check|upstream|lookup|failed|it|is|was|the|at|to|timed|unavailable|unreachable|[\d.]+m?s|[\d.]{1,5}|[\d:]+)$/;
/** An exception's class, and a line of a program, look like an address. */
const FROM_A_PROGRAM = /(?:error|exception|timeout|\.(?:[jt]s|py|go|rb|rs|sh|java|php)(?::\d+)?)$/;

/** What an error says could not be reached. */
export function unreachableIn(error: string): string[] {
  const lines = error.split("\n").map((line) => line.slice(0, MAX_LINE_CHARS).toLowerCase());
  const places = lines
    .filter((line) => SAYS_UNREACHABLE.test(line))
    .map(plainly)
    .flatMap((line) => [
      ...requestedIn(line),
      ...MENTIONS.flatMap((pattern) => [...line.matchAll(pattern)].flatMap(({ groups }) => placeOf(groups?.place))),
    ]);
  const isName = (place: string) => !NOT_NAMES.test(place) && !FROM_A_PROGRAM.test(place);
  return [...new Set(places)].filter(isName).slice(0, MAX_PER_ERROR);
}

/** Without quotes, and with each port beside its host. "Takes no connection" is what our own checks say. */
function plainly(line: string): string {
  return line
    .replace(/\\?["'`]/g, "")
    .replace(/ takes no connection on port (\d{1,5})/g, ":$1 refused")
    .replace(PORT_IN_WORDS, ":$1")
    .replace(/ ::1:(?=\d)/g, " localhost:")
    .replace(/:\d{1,5}->/g, " ");
}

/** The URLs that failed. Unrelated errors also link to one wiki or dashboard, which must not join them. */
function requestedIn(line: string): string[] {
  return [...line.matchAll(URL_IN_TEXT)].flatMap(({ 0: url, index }) => {
    const before = line.slice(0, index);
    const [restOfSentence = ""] = line.slice(index + url.length - 1).split(/[.;] /);
    const hasFailed = BEFORE_REQUESTED_URL.test(before) || SAYS_UNREACHABLE.test(restOfSentence);
    return hasFailed && !BEFORE_LINK.test(before) ? urlsIn(url) : [];
  });
}

/** The place in a value that holds nothing else: a name, `user@host:port` or a URL. */
export function placeOf(value = ""): string[] {
  const text = value.trim().toLowerCase();
  if (text.includes("://")) return urlsIn(text).slice(0, 1);
  const [host, port] = partsOf(text.replace(/^[\w.-]+@/, ""));
  if (!new RegExp(`^${NAME}$`).test(host)) return [];
  const name = /^(?:127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(host) ? "localhost" : host.replace(/(?<!\.)\.+$/, "");
  if (port) return [`${name}:${port}`];
  // Everything on a machine has this name, so it tells nothing without a port.
  return name === "localhost" ? [] : [name];
}

export function hostOf(place: string): string {
  return partsOf(place)[0];
}

/** A place with no port is the whole host. */
export function isSamePlace(a: string, b: string): boolean {
  return a === b || a === hostOf(b) || hostOf(a) === b;
}

/** A bare word may be a service's name, but it may as well be any word. */
export function isAddress(place: string): boolean {
  return /[.:]/.test(place);
}

function urlsIn(text: string): string[] {
  return [...text.matchAll(URL_IN_TEXT)].flatMap(({ groups: { scheme = "", place = "" } = {} }) => {
    const port = partsOf(place)[1] ?? (Object.hasOwn(DEFAULT_PORTS, scheme) ? DEFAULT_PORTS[scheme] : undefined);
    return placeOf(port ? `${hostOf(place)}:${port}` : place);
  });
}

function partsOf(place: string): [host: string, port?: string] {
  const port = place.match(/:(\d{1,5})$/)?.[1];
  return port ? [place.slice(0, -port.length - 1), port] : [place];
}
