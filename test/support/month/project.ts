// The model project: its jobs and tests, and what each runner prints. It knows nothing of the rules.
import { jobLog } from "../github/runs.ts";

const MODULES = ["cart", "tax", "rate", "label", "stock", "route"];

const pytestCases = (root, folder) =>
  MODULES.flatMap((module) =>
    ["sum", "health"].map((name) => ({
      name: `${folder}/test_${module}.py::test_${name}`,
      file: `${root}/${folder}/test_${module}.py`,
      source: `${root}/${module}.py`,
    })),
  );

/** Two jobs have tests of the same names, and so do all Go packages. */
export const JOBS = [
  {
    name: "billing",
    legs: [" (ubuntu, 3.12)", " (windows, 3.12)"],
    tool: "pytest",
    tests: pytestCases("billing", "tests/unit"),
  },
  {
    name: "shipping",
    legs: [""],
    tool: "pytest",
    tests: [...pytestCases("shipping", "tests/unit"), ...pytestCases("shipping", "tests/integration")],
  },
  {
    name: "api",
    legs: [""],
    tool: "go",
    tests: MODULES.map((module) => ({
      name: "TestNew",
      unit: module,
      file: `api/${module}/${module}_test.go`,
      source: `api/${module}/${module}.go`,
    })),
  },
  {
    name: "web",
    legs: [""],
    tool: "tsc",
    tests: MODULES.map((module) => ({
      name: `src/${module}.ts`,
      file: `web/src/${module}.ts`,
      source: `web/src/${module}.ts`,
    })),
  },
];
for (const job of JOBS) for (const test of job.tests) test.job = job;

/** Few enough that two changes sometimes break one test in the very same way. */
export function errorOf(tool, kind, value) {
  if (tool === "tsc") return `TS2304: Cannot find name 'item${value}'.`;
  if (tool === "go")
    return { value: `got ${value}, want 100`, crash: `lookup: no key k${value}`, slow: "context deadline exceeded" }[
      kind
    ];
  return {
    value: `assert ${value} == 100`,
    crash: `KeyError: 'k${value}'`,
    slow: "TimeoutError: the queue did not drain",
  }[kind];
}

/** Runs a job in which `errors` maps tests to their errors. Gives its log and the tests that it came to. */
export function execute(job, errors, { stopsAtFirst }) {
  if (job.tool === "pytest") return pytest(job, errors, stopsAtFirst);
  const lines = job.tests.flatMap((test) => {
    const error = errors.get(test);
    if (job.tool === "tsc") return error ? `${test.name}(3,1): error ${error}` : [];
    const unit = `example.com/api/${test.unit}`;
    if (!error) return `ok  \t${unit}\t0.002s`;
    return ["--- FAIL: TestNew (0.00s)", `    ${test.unit}_test.go:9: ${error}`, "FAIL", `FAIL\t${unit}\t0.002s`];
  });
  return {
    ran: job.tests,
    log: jobLog(lines.join("\n"), { command: job.tool === "go" ? "go test ./..." : "npx tsc" }),
  };
}

/** One command for each folder, joined by `&&`. */
function pytest(job, errors, stopsAtFirst) {
  const folderOf = ({ name }) => name.slice(0, name.lastIndexOf("/"));
  const folders = [...new Set(job.tests.map(folderOf))];
  const [ran, lines] = [[], []];
  for (const folder of folders) {
    const all = job.tests.filter((test) => folderOf(test) === folder);
    const first = all.findIndex((test) => errors.has(test));
    const tests = stopsAtFirst && first >= 0 ? all.slice(0, first + 1) : all;
    const failed = tests.filter((test) => errors.has(test));
    ran.push(...tests);
    lines.push("===== test session starts =====", `collected ${all.length} items`, "");
    if (failed.length === 0) {
      lines.push(`===== ${all.length} passed in 0.31s =====`);
      continue;
    }
    lines.push("===== FAILURES =====");
    for (const test of failed) {
      const [[file, name], error] = [test.name.split("::"), errors.get(test)];
      const kind = error.startsWith("assert") ? "AssertionError" : error.split(":")[0];
      lines.push(`_______ ${name} _______`, "", `E       ${error}`, "", `${file}:${name.length}: ${kind}`);
    }
    lines.push(
      "===== short test summary info =====",
      ...failed.map((test) => `FAILED ${test.name} - ${errors.get(test)}`),
    );
    if (stopsAtFirst) lines.push("!!!!!!!! stopping after 1 failures !!!!!!!!");
    lines.push(`===== ${failed.length} failed, ${tests.length - failed.length} passed in 0.31s =====`);
    break;
  }
  const command = folders.map((folder) => `pytest ${stopsAtFirst ? "-x " : ""}${folder}`).join(" && ");
  return { ran, log: jobLog(lines.join("\n"), { command }) };
}

export const OUTAGE_LOG = jobLog("npm error 503 Service Unavailable - GET https://registry.example.com/left-pad", {
  command: "./install",
});
export const POLICY_LOG = jobLog("Error: add an entry, or ask a maintainer to waive it", { command: "./check-entry" });
