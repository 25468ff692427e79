/** What a name says of its value: secret however short, secret at a key's length, or secret only if it looks random. */
export type Secrecy = "password" | "key" | "maybe";

/** Every name that has a secrecy holds one of these. Searching for them is far cheaper than judging each name. */
export const NAME_CUE = "pass(?!e[ds]|ing)|pw|secret|token|key|auth|cred|salt|sess|dsn|webhook|pat(?![a-z])|jwt|psk";

const PASSWORD =
  /(?:passw(?:or)?d|passphrase|passcode|(?:db|ssh|require|store|key)pass|(?:bind|root)pw|masterauth|^psk)$/;
const SHORT_PASSWORD = /^(?:pass|pwd|pw)$/;
const KEY = /(?:secret|token|(?:api|access|secret|private|account|auth)key)$/;
const MAYBE = /^(?:auth|credentials?|creds|salt|sess(?:ion)?|\w{0,9}sess(?:ion)?id|dsn|webhook|pat|jwt|\w{0,9}keys?)$/;
const PLURAL = /^(?:passwords|secrets|tokens)$/;

const wordSet = (words: string) => new Set(words.trim().split(/\s+/));

/** Before `pass`, these make it a password. `should_pass` is about something else. */
const ACCOUNTS = wordSet("db database smtp mail email sql mysql pg postgres redis admin user root auth proxy ftp ldap");
/** Before `key`, these make it a credential. */
const SECRET_KEYS = wordSet(`api access secret private account auth client app master admin service encryption signing
  license licence subscription routing integration deploy shared hmac session consumer functions`);
/** Before `key` or `token`, these make it an index, a cursor, or the half that is published. */
const OPEN_KEYS = wordSet(`cache restore sort primary foreign partition hash range row object idempotency public pub
  publishable host gpg project issue group lookup topology package recv label unique page continuation`);
/** After the secret word, these name a fact about the secret. */
const FACTS = wordSet(`file files path dir directory folder name names ref id ids arn url uri endpoint host server type
  kind format length len size count limit min max ttl age timeout expiry expires expiration lifetime at time date days
  seconds ms enabled disabled required policy method mode provider backend store algorithm alg version prefix header
  field label env var stdin prompt command cmd helper error errors status fingerprint sock user username email issuer
  audience scope scopes encryption authentication usage used`);
/** After the secret word, these only say which one it is, or how it is written. */
const VARIANTS = wordSet("prod production staging dev test live old new data value base b hex hash confirmation v");

/** Judges a name by its words, in any style: `DB_PASSWORD_PROD`, `client-key-data`, `apiKey`. */
export function secrecyOf(name: string): Secrecy | undefined {
  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, "_")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const isVariable = name === name.toUpperCase();
  const secrecies = words.map((word, at) => secrecyOfWord(word, words[at - 1], isVariable));
  const last = secrecies.findLastIndex(Boolean);
  if (last < 0) return undefined;
  const after = words.slice(last + 1);
  if (after.some((word) => FACTS.has(word))) return undefined;
  // In `password_reset` and `test_token_refresh`, the secret word only describes the next one.
  const isModifier = !after.every((word) => VARIANTS.has(word)) && (last === 0 || (!isVariable && words[0] === "test"));
  return isModifier ? "maybe" : secrecies[last];
}

function secrecyOfWord(word: string, previous: string | undefined, isVariable: boolean): Secrecy | undefined {
  if (PASSWORD.test(word)) return "password";
  if (SHORT_PASSWORD.test(word)) {
    // Alone, `PWD` is the working directory and `PASS` is a test's result.
    if (previous === undefined) return isVariable ? undefined : "maybe";
    return isVariable || word === "pwd" || ACCOUNTS.has(previous) ? "password" : "maybe";
  }
  if (OPEN_KEYS.has(previous ?? "") && /^(?:keys?|token)$/.test(word)) return undefined;
  if (KEY.test(word)) return "key";
  if (word === "key" && previous !== undefined && (isVariable || SECRET_KEYS.has(previous))) return "key";
  if (isVariable && /^(?:credentials?|creds|salt|pat)$/.test(word)) return "key";
  return MAYBE.test(word) || PLURAL.test(word) ? "maybe" : undefined;
}
