import { html } from "hono/html";
import { page } from "./layout.ts";

const HEADINGS: Record<number, string> = {
  400: "That cannot be used",
  401: "Sign in",
  403: "Refused",
  404: "Not found",
  409: "Too late",
  503: "Busy",
};

const LOGIN = html`<p>Your browser asks for a user name and a password.</p>
<p>As the user name, type <strong>your own name</strong>. It is recorded with what you do here.</p>
<p>As the password, type the server's token. That is its <code>AGENT_REACH_TOKEN</code>, or else the file
<code>token</code> in its state folder, whose path it printed when it started.</p>`;

/** `back` is a path of ours. */
export function renderError(status: number, reason: string, back: string): string {
  const heading = HEADINGS[status] ?? "Something went wrong";
  const way = status === 401 ? "Sign in" : back === "/" ? "Back to the front page" : "Go back";
  return page(
    heading,
    html`<h1>${heading}</h1>${status === 401 ? LOGIN : html`<p>${reason}</p>`}<p><a href="${back}">${way}</a></p>`,
  );
}
