import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { messageOf, UsageError } from "../../core/errors.ts";

/** How one attempt to connect is encrypted. False is not at all. */
export type Tls = ConnectionOptions | false;

const PARAMETER = /^(?:ssl|sslmode|sslrootcert|sslcert|sslkey|sslpassword|uselibpqcompat)=/;
/** The driver's own `ssl` parameter, which psql does not have. */
const MODE_OF_SSL: Record<string, string> = { true: "verify-full", 1: "verify-full", false: "disable", 0: "disable" };

/**
 * Reads an address's TLS parameters as psql does. The driver would check every certificate against the public
 * authorities, and would never fall back. Gives the address without them, and the attempts to make, in order.
 */
export function readTls(url: string, env: NodeJS.ProcessEnv): { address: string; attempts: Tls[] } {
  const [base = "", query = ""] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const others = query.split("&").filter((pair) => pair && !PARAMETER.test(pair));
  const address = others.length > 0 ? `${base}?${others.join("&")}` : base;
  const setting = (name: string) => parameters.get(name) || env[`PG${name.toUpperCase()}`] || undefined;

  const trustsSystem = setting("sslrootcert") === "system";
  const ssl = parameters.get("ssl");
  const mode = (ssl && !parameters.get("sslmode") && (MODE_OF_SSL[ssl] ?? ssl)) || setting("sslmode");
  if (mode === "disable") return { address, attempts: [false] };

  const read = (name: string, usualFile: string) => readPem(name, setting(name), usualFile, env);
  const ca = trustsSystem ? undefined : read("sslrootcert", "root.crt");
  const cert = read("sslcert", "postgresql.crt");
  const own = cert && { cert, key: read("sslkey", "postgresql.key"), passphrase: setting("sslpassword") };
  const unchecked = { ...own, rejectUnauthorized: false };
  const fullyChecked = { ...own, ca };
  const checkedByIssuer = { ...own, ca, checkServerIdentity: () => undefined };
  // As in psql, a root certificate that is there is always used.
  const encrypted = ca ? checkedByIssuer : unchecked;

  // Anyone can get a certificate from a public authority, so with those the host's name must match too.
  if (trustsSystem) return { address, attempts: [fullyChecked] };
  const attempts = new Map<string, Tls[]>([
    ["allow", [false, encrypted]],
    ["prefer", [encrypted, false]],
    ["require", [encrypted]],
    ["no-verify", [unchecked]],
    ["verify-ca", [ca ? checkedByIssuer : fullyChecked]],
    ["verify-full", [fullyChecked]],
  ]).get(mode ?? (parameters.has("sslrootcert") || parameters.has("sslcert") ? "require" : "prefer"));
  if (attempts) return { address, attempts };
  throw new UsageError(
    "The sslmode of AGENT_REACH_DATABASE_URL, or PGSSLMODE, must be disable, allow, prefer, require, verify-ca or verify-full.",
  );
}

function readPem(name: string, given: string | undefined, usualFile: string, env: NodeJS.ProcessEnv) {
  const path = given ?? join(env.HOME || homedir(), ".postgresql", usualFile);
  if (!given && !existsSync(path)) return undefined;
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new UsageError(`The ${name} for PostgreSQL cannot be read (${messageOf(error)}). Check its path and owner.`);
  }
}
