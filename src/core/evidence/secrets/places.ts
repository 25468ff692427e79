import { isStandIn, REDACTED } from "./values.ts";

/** In each pattern of this file, the first group is the place, which stays, and the second is the secret. */
const LOGINS = [
  // A user name that is long and has a digit is a token, with or without a password after it.
  /(:\/\/)((?=[a-z_.-]{0,40}\d)[\w.%~+=-]{16,600})(?=(?::[^\s/@]{0,100})?@)/gi,
  /(:\/\/)((?<=https?:\/\/)[\w%~+=-]{12,600})(?=(?::|:x-oauth-basic)?@)/g,
  /(:\/\/[^\s:/]{0,100}:)([^\s/"]{1,600}|(?!\d{1,5}\/)[\w+/=]{8,100})(?=@)/g,
  // The same in Go's form, which has no scheme.
  /(\w:)([^\s:"']{3,200})(?=@(?:tcp|unix)\()/g,
];
const QUERY = /([?&](?:sig|signature|X-(?:Amz|Goog)-Signature|key|code|auth)=)((?=[a-z_-]{0,40}\d)[\w%/+=.-]{16,})/gi;

/** The address of a webhook is its only credential. */
const WEBHOOK_PLACES = String.raw`
  hooks\.slack\.com/(?:services|workflows|triggers)/ /open-apis/bot/v2/hook/ discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks/
  api\.telegram\.org/(?:file/)?bot office\.com/webhook(?:b2)?/ hooks\.zapier\.com/hooks/ hc-ping\.com/
  pagerduty\.com/integration/ /hooks/(?=[a-z\d]{26}\b)
`;
const WEBHOOK = new RegExp(`(${WEBHOOK_PLACES.trim().split(/\s+/).join("|")})([\\w%/+=.:@-]{12,})`, "g");

const HEADERS = [
  /(authorization\\?["']?\]?(?:[:,]| ?=>?| (?=["'])) ?\[?\\?["']?(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|splunk|geniekey|ssws) )([\w.~+/=:-]{6,})/gi,
  /(authorization\\?["']?[:=] ?\[?\\?["']?(?:[\w-]{2,20} )?)((?=[a-z_-]{0,40}\d)(?!AWS4-)[\w.~+/=:-]{12,})/gi,
  /(authorization: (?:Digest|OAuth|AWS4-HMAC-SHA256|Signature) )([^\r\n']{12,})/gi,
  /(bearer )([\w.~+/-]{20}[\w.~+/=-]*)/gi,
  /(cookies?\\?["']?(?:[:=] ?| (?=["']))\[?\\?["']?)([\w.%-]{1,100}=(?:[^\r\n"'\\]|(?<==)"\w[^"\r\n]{0,500}")+)/gi,
];

const MYSQL_USER = /(\bIDENTIFIED (?:WITH \w{1,40} )?BY ["'])([^"'\r\n]{3,300})/gi;
const VAULT_KEY = /((?:Unseal|Recovery) Key \d{1,3}: )([\w+/=]{20,})/g;
const PGPASS = /((?:^|\s)[\w.*-]{1,100}:(?:\d{4,5}|\*):[a-z*][\w-]{0,63}:[a-z*][\w-]{0,63}:)([^\s:]{3,200})(?=\r?$)/g;

/** Programs that take a password after a short flag, or after none. Long flags are known by their names. */
const PASSWORD_FLAGS = {
  "(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|registry|az|acr|oc|cf) login": "-p[ =]?",
  "mongo(?:sh|dump|restore|export|import)?|twine|influx|cqlsh|rabbitmqadmin": "-p ?",
  sshpass: "(?<=sshpass )-p ?",
  "mysql(?:dump|admin|import|check)?|mariadb(?:-dump|-admin)?|7z": "-p",
  "(?:redis|valkey)-cli": "(?:-a|--pass|AUTH) ",
  "sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|unzip|zip": "-P ?",
  "ldap(?:search|add|modify|delete|whoami)": "-w ?",
  "snmp(?:walk|get|bulkwalk)": "-[cAX] ",
  curl: String.raw`(?:(?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}:|-b (?=\S{1,100}=))`,
  smbclient: String.raw`-U ?["']?[^\s%]{1,100}%`,
  openssl: "(?:-k |-pass(?:in|out|word)? pass:)",
  htpasswd: String.raw`-\w{0,4}b\w{0,4} (?:\S{1,100} ){1,2}(?=\S{1,200}(?:\r?\n|$))`,
  "sqlplus|expdp|impdp": String.raw`\w{1,40}/(?=[^\s/@]{3})`,
  "rabbitmqctl (?:add_user|change_password)": String.raw`(?<=(?:add_user|change_password) )\S{1,100} `,
  "(?:vault|bao) operator unseal": String.raw`(?=[\w+/]{20})`,
  "(?:vault|bao) login": String.raw`(?=[\w.-]{16})(?![\w-]{1,40}=)`,
};
const ARGUMENT = String.raw`(?<=["'])[^"'\r\n]{3,300}|[^\s"']{3,}`;
const COMMANDS = Object.entries(PASSWORD_FLAGS).map(([program, flag]) => {
  // The flag belongs to this program only as far as the next pipe or command.
  const between = String.raw`(?:[^|;&\n]|(?<=\\\r?)\n){0,300}?`;
  return new RegExp(String.raw`(\b(?:${program})(?: ${between})?? ${flag}["']?)(${ARGUMENT})`, "g");
});
const PROGRAM = new RegExp(String.raw`\b(?:${Object.keys(PASSWORD_FLAGS).join("|")}) `, "g");
const PIPED_PASSWORD =
  /(\becho (?:-n )?["']?)([^\s"'|]{3,300})(?=["']? ?\|[^|\n]{1,200}(?:--password-stdin|--with-token|chpasswd))/g;

const LINE_END = /\n(?<!\\\r?\n)/g;

/** Each cue is quick to search for. Only the lines that hold it are given to its patterns. */
const RULES = [
  { cue: /:\/\/[^\s"@]{1,700}@|@(?:tcp|unix)\(/g, patterns: LOGINS },
  { cue: /[?&](?:[sS]ig|X-|key=|code=|auth=)/g, patterns: [QUERY] },
  { cue: /hook|telegram|hc-ping|pagerduty/g, patterns: [WEBHOOK] },
  { cue: /authoriz|bearer |cookie|identified /gi, patterns: [...HEADERS, MYSQL_USER] },
  { cue: /:(?:\d\d\d\d\d?|\*):[a-z*]/g, patterns: [PGPASS] },
  { cue: / Key \d/g, patterns: [VAULT_KEY] },
  { cue: PROGRAM, patterns: COMMANDS },
  { cue: /--password-stdin|--with-token|chpasswd/g, patterns: [PIPED_PASSWORD] },
];

/** Hides values that only their place gives away: in an address, a header or a command line. */
export function hideByPlace(text: string): string {
  return RULES.reduce(
    (rest, { cue, patterns }) =>
      editLinesWith(cue, rest, (line) => patterns.reduce((part, pattern) => part.replace(pattern, hide), line)),
    text,
  );
}

function hide(whole: string, place: string, value: string): string {
  return isStandIn(value) ? whole : place + REDACTED;
}

/** A line that ends in a backslash includes the next one. */
function editLinesWith(cue: RegExp, text: string, edit: (line: string) => string): string {
  let [result, copied] = ["", 0];
  cue.lastIndex = 0;
  for (let match = cue.exec(text); match; match = cue.exec(text)) {
    const start = text.lastIndexOf("\n", match.index) + 1;
    LINE_END.lastIndex = match.index;
    const end = LINE_END.exec(text)?.index ?? text.length;
    result += text.slice(copied, start) + edit(text.slice(start, end));
    copied = cue.lastIndex = end;
  }
  return result + text.slice(copied);
}
