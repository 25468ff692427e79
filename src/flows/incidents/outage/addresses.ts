// Hosts and services in text. Each is given in lower case as `name` or `name:port`, and this machine is `localhost`.

const MAX_LINE_CHARS = 1000;
const MAX_PER_ERROR = 5;
const DEFAULT_PORTS: Record<string, string> = { http: "80", https: "443", postgres: "5432", postgresql: "5432" };

const NAME = String.raw`(?:\[[\da-f:]{2,39}\]|[a-z\d][\w.-]{0,99})`;
const PLACE = String.raw`(?<place>${NAME}(?::\d{1,5})?)`;
const URL_IN_TEXT = new RegExp(String.raw`\b(?<scheme>[a-z]{2,12})://(?:[^\s/@]{1,200}@)?${PLACE}`, "g");
/** As libpq, curl, ssh and urllib3 write it: `db (10.0.0.5), port 5432`. */
const PORT_IN_WORDS = /(?: \([\da-f.:]{2,39}\))?,? port[ =](\d{1,5})/g;

const SAYS_UNREACHABLE =
  /refused|timed out|timeout|unreachable|unavailable|no route|no response|no such host|not known|is down|reset by peer|\be(?:conn|timedout|notfound|hostunreach|ai_again)|(?:not|n't|unable to|failed to) (?:connect|reach|resolve|translate|answer|respond)|connect(?:ion|ing) (?:to .{1,120})?failed/;
/** Only these positions name what could not be reached. Elsewhere a word may be a file, a user or the speaker. */
const BEFORE_PLACE = `(?:connect(?:ion|ing)? to|reach(?:ing)?|resolve|calling|lookup|upstream|host(?: name)?|service|server (?:at|on)|dial tcp|refused:|e(?:connrefused|connreset|timedout|notfound|hostunreach|ai_again))`;
const AFTER_PLACE =
  "(?:is down|(?:is )?unreachable|(?:is )?unavailable|refused|timed out|did not answer|- no response)";
const MENTIONS = [
  new RegExp(String.raw`\b(?=${BEFORE_PLACE}:?[ =](?:the )?${PLACE}(?![\w/]))`, "g"),
  new RegExp(String.raw`(?<![\w./:-])${PLACE}:? ${AFTER_PLACE}`, "g"),
];
const NOT_NAMES =
  /^(?:server|service|host|name|port|connect|connection|request|read|write|query|operation|command|check|upstream|it|is|was|the|at|to|timed|unavailable|unreachable|[\d.]{1,5})$/;

/** What an error says could not be reached. */
export function unreachableIn(error: string): string[] {
  const lines = error.split("\n").map((line) => line.slice(0, MAX_LINE_CHARS).toLowerCase());
  const places = lines
    .filter((line) => SAYS_UNREACHABLE.test(line))
    .map((line) => line.replace(/\\?["'`]/g, "").replace(PORT_IN_WORDS, ":$1"))
    .flatMap((line) => [
      ...urlsIn(line),
      ...MENTIONS.flatMap((pattern) => [...line.matchAll(pattern)].flatMap(({ groups }) => placeOf(groups?.place))),
    ]);
  return [...new Set(places)].filter((place) => !NOT_NAMES.test(place) && !isScheme(place)).slice(0, MAX_PER_ERROR);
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

function isScheme(word: string): boolean {
  return word === "http" || word === "https";
}

function partsOf(place: string): [host: string, port?: string] {
  const port = place.match(/:(\d{1,5})$/)?.[1];
  return port ? [place.slice(0, -port.length - 1), port] : [place];
}
