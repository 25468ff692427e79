// Puts each fault into a passing project, runs the real tools, and keeps the log with its labels.
// Usage: npx tsx bench/failures/make.ts [project…]    Needs pytest, Go, Cargo and Maven.
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execaSync } from "execa";
import { EXAMPLES, FAULTS, type Fault, STEPS } from "./faults.ts";

type Project = keyof typeof STEPS;

const HERE = import.meta.dirname;
const ROOT = join(HERE, "../..");
const MODULES = realpathSync(join(ROOT, "node_modules"));

const projects = (process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS)) as Project[];
mkdirSync(join(HERE, "logs"), { recursive: true });
for (const project of projects) {
  const healthy = build(project);
  if (healthy.failed) throw new Error(`${project} fails with no fault in it:\n${healthy.log}`);
  for (const fault of FAULTS.filter(({ id }) => id.startsWith(`${project}-`))) {
    const { failed, log } = build(project, fault);
    if (!failed) throw new Error(`${fault.id} did not fail the build.`);
    writeFileSync(join(HERE, "logs", `${fault.id}.log`), log);
    if (EXAMPLES.includes(fault.id)) writeFileSync(join(ROOT, "examples/logs", `${project}.log`), log);
    console.error(fault.id);
  }
}
writeFileSync(join(HERE, "cases.jsonl"), FAULTS.map((fault) => `${JSON.stringify(label(fault))}\n`).join(""));

function build(project: Project, fault?: Fault) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "failure-")));
  try {
    cpSync(join(HERE, "projects", project), cwd, { recursive: true });
    if (project === "vitest") symlinkSync(MODULES, join(cwd, "node_modules"));
    if (fault) {
      const [file, from, to] = fault.edit;
      writeFileSync(join(cwd, file), readFileSync(join(cwd, file), "utf8").replace(from, to));
    }
    const { failed, log } = runSteps(STEPS[project], cwd);
    // The only change to what the tools print: our folders get the names that they would have on a CI runner.
    const moved = log
      .replaceAll(cwd, "/home/runner/work/app/app")
      .replaceAll(MODULES, "/home/runner/work/app/app/node_modules");
    return { failed, log: moved.replaceAll(`${homedir()}/`, "/home/runner/") };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function runSteps(steps: string[], cwd: string) {
  let log = "";
  for (const step of steps) {
    // One pipe for both streams keeps their lines in the order that a terminal would show.
    const { stdout, exitCode } = execaSync("sh", ["-c", `${step} 2>&1`], {
      cwd,
      env: { CI: "1" },
      reject: false,
      stripFinalNewline: false,
    });
    log += `$ ${step}\n${stripVTControlCharacters(stdout)}`;
    if (exitCode !== 0) return { failed: true, log: `${log}Process completed with exit code ${exitCode}.\n` };
  }
  return { failed: false, log };
}

function label({ id, category, culprits, shownBy }: Fault) {
  const log = `logs/${id}.log`;
  const lines = readFileSync(join(HERE, log), "utf8").split("\n");
  const spans = lines.flatMap((line, index) => (shownBy.test(line) ? [[index + 1, index + 1]] : []));
  if (spans.length === 0) throw new Error(`No line of ${log} matches ${shownBy}.`);
  return { set: "caused", id, log, category, culprits, spans };
}
