import { clip, visible } from "../../core/report/inert.ts";
import type { RunContext } from "../../core/run/context.ts";
import { isBot } from "../../github/access.ts";
import type { Post } from "../../github/posts.ts";

const POST_CHARS = 4000;

/** They hold our markers, and text that no reader sees. */
export function withoutHtmlComments(body: string): string {
  const shown = body.split("<!--").map((part, index) => (index === 0 ? part : part.split("-->").slice(1).join("-->")));
  return shown.join("");
}

export function transcribe({ redact }: RunContext, { author, body }: Post): string {
  const shown = withoutHtmlComments(body);
  const text = isBot(author) ? unfolded(shown) : shown;
  const tight = redact(visible(text)).replace(/\n{2,}/g, "\n");
  return `## ${author.login} wrote\n${clip(tight.trim(), POST_CHARS)}`;
}

/** A report's folds repeat its logs, and with its addresses they would leave no room for what people wrote. */
function unfolded(report: string): string {
  let depth = 0;
  const open = report.split(/(<\/?details>)/).filter((part) => {
    if (part === "<details>") depth++;
    const isShown = depth === 0;
    if (part === "</details>" && depth > 0) depth--;
    return isShown;
  });
  return open.join("").replace(/\]\(https?:[^\s)]{1,2000}\)/g, "]");
}
