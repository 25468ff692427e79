// Which of gitleaks's default rules redaction covers. Usage: tsx bench/redaction-coverage.ts gitleaks.toml
// The file is config/gitleaks.toml in the Go module github.com/zricethezav/gitleaks/v8. Secrets are drawn from its patterns.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { parse } from "smol-toml";
import { createRedactor } from "../src/core/evidence/redact.ts";

const SAMPLES = 20;
const TERMINATOR = String.raw`(?:[\x60'"\s;]|\\[nr]|$)`;
/** In a rule that needs the vendor's name before the value, the value's pattern follows this. */
const JOINT = String.raw`[\x60'"\s=]{0,5}`;

const redact = createRedactor({});
const results = { "by shape": [], "by name": [] };
const notDrawn = [];

for (const { id, regex = "" } of parse(readFileSync(process.argv[2], "utf8")).rules) {
  const isNamed = regex.includes(JOINT);
  const secrets = draw(isNamed ? regex.split(JOINT).at(-1) : regex);
  if (!secrets) {
    notDrawn.push(id);
    continue;
  }
  // The rule's own name serves as the variable's: `mailgun-private-api-token` becomes MAILGUN_PRIVATE_API_TOKEN.
  const before = isNamed ? `${id.toUpperCase().replaceAll("-", "_")}=` : "got ";
  const hidden = secrets.filter((secret) => redact(`${before}${secret}\n`).includes("[redacted]")).length;
  results[isNamed ? "by name" : "by shape"].push({ id, hidden });
}

for (const [kind, rules] of Object.entries(results)) {
  const missed = rules.filter(({ hidden }) => hidden < SAMPLES);
  console.log(`${kind}: ${rules.length - missed.length} of ${rules.length} rules have every sample hidden`);
  console.log(missed.map(({ id, hidden }) => `  ${id}: ${hidden} of ${SAMPLES}`).join("\n"));
}
console.log(`No samples could be drawn for: ${notDrawn.join(", ")}`);

/** Go's flags and boundaries are dropped, since the generator does not know them. What is drawn still matches. */
function draw(pattern) {
  const plain = pattern
    .replace(TERMINATOR, "")
    .replace(/\(\?i\)|\\b/g, "")
    .replace(/\(\?(?:-?i:|P<\w+>)/g, "(?:")
    .replaceAll("[[:alnum:]]", "[A-Za-z0-9]");
  try {
    return (
      plain && fc.sample(fc.stringMatching(new RegExp(`^(?:${plain})$`)), { numRuns: SAMPLES, seed: 1, unbiased: true })
    );
  } catch {
    return undefined;
  }
}
