import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import { visible } from "../../../core/report/inert.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

/** Made by the `html` tag, which escapes every value that is not itself markup. */
export type Markup = ReturnType<typeof html>;

const hashOf = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** No image or frame, and no style or script but ours: a second wall behind the escaping. */
const CONTENT_POLICY = `default-src 'none'; base-uri 'none'; form-action 'self'; connect-src 'self'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}`;

export const PAGE_HEADERS = { "content-security-policy": `${CONTENT_POLICY}; frame-ancestors 'none'` };

interface PageOptions {
  /** The page is a file, with no server to link to. */
  standalone?: boolean;
  refreshSeconds?: number;
  /** It has no form to lose, so a browser without scripts may reload it. */
  mayReload?: boolean;
  /** Links to what the page belongs to. */
  above?: Markup;
}

export function page(title: string, body: Markup, options: PageOptions = {}): string {
  const { standalone, mayReload, above } = options;
  const seconds = standalone ? undefined : options.refreshSeconds;
  // With no referrer at all, a browser would also hide the origin of our own forms.
  const document = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
${seconds && mayReload && html`<noscript><meta http-equiv="refresh" content="${seconds}"></noscript>`}
<title>${title} · Agent-Reach</title>
<style>${raw(STYLE)}</style>
</head>
<body>
${!standalone && html`<nav><a href="/">Agent-Reach</a><a href="/incidents">Incidents</a><a href="/runs">Runs</a></nav>`}
${seconds && html`<p id="offline" class="notice bad" role="alert" hidden>The server does not answer, so this page may be out of date.</p>`}
${above}
<main${seconds && html` data-refresh="${seconds}"`}>${body}</main>
${!standalone && html`<script type="module">${raw(SCRIPT)}</script>`}
</body>
</html>
`;
  // Escaping leaves the characters that hide or reorder text.
  return visible(String(document));
}
