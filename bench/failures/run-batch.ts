// Plants each fault of a batch, runs the real tool as a step of GitHub Actions would, and scores the headline.
// Usage: tsx bench/failures/run-batch.ts [BATCH.yml [FOLDER]]
// It needs the tools that the batch runs, and skips those missing. Logs are kept in FOLDER, and are not made twice.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { parse } from "yaml";
import { groupFailures } from "../../src/logs/group.ts";
import { analyseFile } from "../../test/support/samples.ts";
import { temporaryFolder } from "../timing.ts";

type Fault = { run: string; setup?: string; files?: Record<string, string>; keywords: string[]; categories: string[] };

const batch: Fault[] = parse(readFileSync(process.argv[2] ?? join(import.meta.dirname, "last-batch.yml"), "utf8"));
const root = temporaryFolder();
const logs = process.argv[3] ?? root;
const rows = [];

mkdirSync(logs, { recursive: true });
for (const [index, fault] of batch.entries()) {
  const log = join(logs, `${index}.log`);
  if (!existsSync(log)) plant(fault, join(root, `${index}`), log);
  if (!existsSync(log)) {
    console.error(`${index} skipped: ${fault.run.split("\n")[0]}`);
    continue;
  }
  const [{ headline, reproduce, failures }] = groupFailures((await analyseFile(log)).failures);
  const [{ tool, category, advice }] = failures;
  const named = fault.keywords.some((word) => headline.toLowerCase().includes(String(word).toLowerCase()));
  const isRight = fault.categories.includes(category);
  rows.push({ named, category: isRight, stock: !reproduce && (!advice || advice.startsWith("Mend what")) });
  console.error(`${index} ${named ? "named" : "MISSED"} ${isRight ? "" : "WRONG "}${category}, ${tool}: ${headline}`);
  console.error(`    ${[advice, reproduce].filter(Boolean).join(" | ") || "STOCK"}`);
}
const [named, category, stock] = ["named", "category", "stock"].map((key) => rows.filter((row) => row[key]).length);
console.log(`Of ${rows.length}: cause named ${named}, category right ${category}, no command or advice ${stock}.`);

/** Writes no log if the step passes, or if a tool is missing. */
function plant({ run, setup, files = {}, categories }: Fault, cwd: string, log: string) {
  for (const [path, text] of Object.entries({ ...files, "../step.sh": run })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text, { mode: 0o755 });
  }
  mkdirSync(cwd, { recursive: true });
  if (setup) execaSync("bash", ["-ec", setup], { cwd });
  const { stdout, exitCode } = execaSync("sh", ["-c", "bash -e ../step.sh 2>&1"], {
    cwd,
    env: { CI: "1", CHECKPOINT_DISABLE: "1", PYTHONUNBUFFERED: "1" },
    reject: false,
  });
  if (exitCode === 0 || (exitCode === 127 && !categories.includes("configuration"))) return;
  const script = run.trim().split("\n");
  const output = stdout.replaceAll(cwd, "/home/runner/work/app/app").replace(/^::(error|warning).*?::/gm, "##[$1]");
  const lines = [
    `##[group]Run ${script[0]}`,
    ...script.map((line) => `\u001b[36;1m${line}\u001b[0m`),
    "shell: /usr/bin/bash -e {0}",
    "##[endgroup]",
    ...output.split("\n"),
    `##[error]Process completed with exit code ${exitCode}.`,
  ];
  writeFileSync(log, lines.map((line) => `${new Date().toISOString().replace("Z", "0000Z")} ${line}\n`).join(""));
}
