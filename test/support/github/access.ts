import { verify } from "node:crypto";
import { Hono } from "hono";
import { refuse } from "./replies.ts";
import { account, BOT } from "./state.ts";

const PERMISSIONS = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read" };

/** `permissions` reads like a workflow's block; left out, it allows everything. A login without [bot] is a person's. */
export function addToken(state, { login = BOT, permissions, expiresAt = Number.POSITIVE_INFINITY, token } = {}) {
  const value = token ?? `${login.endsWith("[bot]") ? "ghs" : "ghp"}_${String(state.nextId()).padStart(36, "t")}`;
  state.tokens.set(value, { login, permissions, expiresAt });
  return value;
}

export function tokenOf(authorization = "") {
  const [scheme, value] = authorization.split(" ");
  return /^basic$/i.test(scheme) ? Buffer.from(value, "base64").toString().split(":")[1] : value;
}

export function authenticate(state) {
  return async (c, next) => {
    const token = tokenOf(c.req.header("authorization"));
    const caller = state.tokens.get(token);
    if (token && !(caller?.expiresAt > Date.now())) refuse(401, "Bad credentials");
    if (!caller && state.settings.private) refuse(404, "Not Found");
    c.set("caller", caller);
    await next();
  };
}

/** Refuses a caller who holds none of the scopes: for reading on a GET, else for writing. Gives the caller's login. */
export function need(c, ...scopes) {
  const level = c.req.method === "GET" ? "read" : "write";
  const caller = c.get("caller");
  if (!caller) return level === "read" ? undefined : refuse(401, "Requires authentication");
  const { permissions, login } = caller;
  if (!permissions || scopes.some((scope) => [level, "write"].includes(permissions[scope]))) return login;
  const accepted = scopes.map((scope) => `${scope.replace("-", "_")}=${level}`).join("; ");
  refuse(403, `Resource not accessible by ${login.endsWith("[bot]") ? "integration" : "personal access token"}`, {
    headers: { "x-accepted-github-permissions": accepted },
  });
}

export function permissionOf(state, login) {
  // Anyone may read a public repository, so an answer of 200 proves nothing.
  const role = state.collaborators[login] ?? (state.settings.private ? "none" : "read");
  return { permission: PERMISSIONS[role] ?? "none", role_name: role, user: account(login) };
}

export function userRoutes(state) {
  return new Hono().get("/user", authenticate(state), (c) => {
    const { login } = c.get("caller") ?? refuse(401, "Requires authentication");
    return login.endsWith("[bot]") ? refuse(403, "Resource not accessible by integration") : c.json(account(login));
  });
}

/** A GitHub App's routes. With `publicKey`, the signature of its JSON web token is checked. */
export function appRoutes(state, { id = 1, slug = "agent-reach", publicKey, permissions, lifeMs = 3_600_000 } = {}) {
  const asApp = async (c, next) => {
    const [header, claims = "", signature] = tokenOf(c.req.header("authorization"))?.split(".") ?? [];
    const isSigned =
      signature &&
      (!publicKey ||
        verify("sha256", Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, "base64url")));
    const { iss, exp } = isSigned ? JSON.parse(Buffer.from(claims, "base64url").toString()) : {};
    if (String(iss) !== String(id) || exp * 1000 < Date.now()) refuse(401, "A JSON web token could not be decoded");
    await next();
  };
  return new Hono()
    .get("/app", asApp, (c) => c.json({ id, slug, name: slug }))
    .get(`/repos/${state.repository}/installation`, asApp, (c) => c.json({ id: 7, app_id: id, app_slug: slug }))
    .post("/app/installations/7/access_tokens", asApp, (c) => {
      const expiresAt = Date.now() + lifeMs;
      const token = addToken(state, { login: `${slug}[bot]`, permissions, expiresAt });
      return c.json({ token, expires_at: new Date(expiresAt).toISOString(), permissions: permissions ?? {} }, 201);
    });
}
