export type AgentRequest =
  | { kind: "help" | "triage" | "rerun" }
  | { kind: "fix"; how?: string }
  | { kind: "quarantine" | "unquarantine"; test: string }
  | { kind: "correct"; text: string }
  | { kind: "run"; playbook: string; question: string }
  | { kind: "question"; question: string };

/** `/agent` must open the comment, so one that is quoted, fenced, indented as code or merely mentioned asks nothing. */
export function parseRequest(body: string): AgentRequest | undefined {
  const start = body.replace(/^\ufeff?(?:[ \t]*\r?\n)*/, "").match(/^ {0,3}\/agent(?:[:,]|(?=[\s?]|$))(.*)/is);
  if (!start) return undefined;
  const text = (start[1] ?? "").replaceAll("\r\n", "\n").trim();
  const word = text.toLowerCase().replace(/[.!]$/, "");
  if (word === "" || word === "?" || word === "help" || word === "run") return { kind: "help" };
  if (/^triage( (it|this|that))?( please)?$/.test(word)) return { kind: "triage" };
  if (/^fix( (it|this|that))?( please)?$/.test(word)) return { kind: "fix" };
  const [, how] = text.match(/^fix(?:[:,]|\s)\s*(.+)/is) ?? [];
  // "fix or revert?" is a question.
  if (how && !/^(?:or|for|vs)\b.*\?$/is.test(how)) return { kind: "fix", how };
  if (/^re-?run( (it|this|that|ci|the failed jobs))?( please)?$/.test(word)) return { kind: "rerun" };
  // A test's name may hold spaces, so it is the rest of the line. Further lines are free for the reason.
  const [isQuarantine, un, test = ""] = text.match(/^(un)?quarantine(?:[: \t]|(?=\n|$))(.*)/i) ?? [];
  // A name that was copied from our report has a zero-width space after each `#` and `@`.
  const name = test.replaceAll("\u200b", "").trim();
  if (isQuarantine) return { kind: un ? "unquarantine" : "quarantine", test: name.replace(/^([`"'])(.*)\1$/, "$2") };
  const [, correction] = text.match(/^correct(?:$|:|\s)(.*)/is) ?? [];
  if (correction !== undefined) return { kind: "correct", text: correction.trim() };
  const [, playbook, question = ""] = text.match(/^run\s+`?([^\s`]+)`?\s*(.*)/is) ?? [];
  return playbook ? { kind: "run", playbook, question } : { kind: "question", question: text };
}
