import { expect, it } from "vitest";
import { checkOrigin, checkToken } from "../../../src/apps/server/access.ts";

const headerOf = (headers) => (name) => ({ host: "127.0.0.1:8080", ...headers })[name];

it.each([
  ["Bearer s3cret:x", true],
  ["bearer s3cret:x", true],
  [`Basic ${btoa("anyone:s3cret:x")}`, true],
  ["Bearer s3cret", false],
  ["Bearer s3cret:xx", false],
  ["Bearer ", false],
  ["s3cret:x", false],
  [`Basic ${btoa("s3cret:x")}`, false],
  [undefined, false],
])("the authorization %j passes: %s", (authorization, passes) => {
  expect(checkToken(headerOf({ authorization }), { token: "s3cret:x" })?.status).toBe(passes ? undefined : 401);
});

const LINK = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
const PROXIED = { publicUrl: new URL("https://reach.example.com") };

it.each([
  { what: "a program", headers: {}, passes: true },
  { what: "our own page", headers: { origin: "http://127.0.0.1:8080", "sec-fetch-site": "same-origin" }, passes: true },
  { what: "another site", headers: { origin: "https://other.example" }, passes: false },
  { what: "another port", headers: { origin: "http://127.0.0.1:8081" }, passes: false },
  { what: "a sandboxed frame", headers: { origin: "null" }, passes: false },
  { what: "a script tag on another port", headers: { "sec-fetch-site": "same-site" }, passes: false },
  { what: "a link to the API", headers: LINK, passes: false },
  { what: "a link to a page", headers: LINK, isPage: true, passes: true },
  { what: "a page in a frame", headers: { ...LINK, "sec-fetch-dest": "iframe" }, isPage: true, passes: false },
  { what: "any name", headers: { host: "reach.internal" }, passes: true },
  { what: "our page behind a proxy", headers: { origin: "https://reach.example.com" }, ...PROXIED, passes: true },
])("$what passes: $passes", ({ headers, publicUrl, isPage, passes }) => {
  expect(checkOrigin(headerOf(headers), { token: "t", publicUrl }, { isPage })?.status).toBe(passes ? undefined : 403);
});
