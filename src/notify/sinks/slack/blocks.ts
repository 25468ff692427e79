import type { Message, Part } from "../../message.ts";

/** One section over 3,000 characters gets the whole message refused. The rest is room for a label and a fence. */
const MAX_TEXT_CHARS = 2500;
const MAX_LABEL_CHARS = 400;
const MAX_NOTIFICATION_CHARS = 1000;
/** Of Slack's fifty, one is kept for buttons. */
const MAX_BLOCKS = 49;
/** Slack documents no total, but answers `msg_blocks_too_long` from about 11,000 characters. */
const MAX_BODY_CHARS = 10_500;

export function fits(message: Message): boolean {
  const body = render(message);
  return body.blocks.length <= MAX_BLOCKS && JSON.stringify(body).length <= MAX_BODY_CHARS;
}

export function render({ headline, parts, links, footer }: Message) {
  const anchors = links.map(({ text, url }) => `<${entities(url).replaceAll("|", "%7C")}|${text}>`);
  const ending = [...anchors.filter((anchor) => anchor.length <= MAX_TEXT_CHARS), escaped(footer, MAX_TEXT_CHARS)];
  return {
    // What a phone's notification shows.
    text: escaped(
      [headline, ...parts.slice(0, 2).flatMap((part) => (part.isQuote ? [] : part.text))].join("\n"),
      MAX_NOTIFICATION_CHARS,
    ),
    blocks: [
      { type: "section", text: mrkdwn(`*${escaped(headline, MAX_TEXT_CHARS)}*`) },
      ...parts.map((part) => ({ type: "section", text: mrkdwn(section(part)) })),
      { type: "context", elements: ending.map(mrkdwn) },
    ],
    unfurl_links: false,
    unfurl_media: false,
  };
}

function section({ label, text, isQuote }: Part): string {
  const body = escaped(text, MAX_TEXT_CHARS);
  return (label ? `*${escaped(label, MAX_LABEL_CHARS)}*\n` : "") + (isQuote ? `\`\`\`\n${body}\n\`\`\`` : body);
}

/** `verbatim` stops Slack from finding mentions and links in the text by itself. */
function mrkdwn(text: string) {
  return { type: "mrkdwn", text, verbatim: true };
}

/** Text that can neither ping, link nor close our code fence, cut after escaping and never inside an entity. */
function escaped(text: string, maxChars: number): string {
  const whole = entities(text).replace(/@(?=channel|here|everyone)|`(?=`)/gi, "$&\u200b");
  return whole.length <= maxChars ? whole : `${whole.slice(0, maxChars - 1).replace(/&\w*$|[\ud800-\udbff]$/, "")}…`;
}

function entities(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
