import { child, type Element, type ReportFormat, type TestCase } from "./report-format.ts";

const junit: ReportFormat = {
  tool: "JUnit",
  roots: ["testsuites", "testsuite", "testrun"],
  cases: ["testcase", "error", "failure"],
  read(element, parent) {
    // A suite that could not start has an error of its own, and no test.
    const isTest = element.name === "testcase";
    const { name = "", classname, file, line } = isTest ? element.attributes : parent.attributes;
    const test = { name, owner: classname, file, line };
    const named = (...names: string[]) =>
      names.flatMap((one) => element.children.filter((other) => other.name === one));
    const told = (problem: Element, outcome: TestCase["outcome"]): TestCase => ({
      ...test,
      outcome,
      type: problem.attributes.type,
      message: problem.attributes.message,
      trace: (child(problem, "stackTrace") ?? problem).text,
    });
    const problems = isTest ? named("failure", "error") : [element];
    if (problems.length > 0) return problems.map((problem) => told(problem, "failed"));
    const [retried] = named("flakyFailure", "flakyError");
    return [
      retried
        ? told(retried, "passed on retry")
        : { ...test, outcome: child(element, "skipped") ? "skipped" : "passed" },
    ];
  },
};

const trx: ReportFormat = {
  tool: "TRX",
  roots: ["TestRun"],
  cases: ["UnitTestResult", "RunInfo"],
  read(element) {
    const { testName = "", outcome = "" } = element.attributes;
    const hasFailed = /^(?:Failed|Error|Timeout|Aborted)$/.test(outcome);
    if (element.name === "RunInfo") {
      const message = child(element, "Text")?.text ?? "";
      const advice = "Run `dotnet test --blame`, which names the test that was running when the run stopped.";
      // xUnit repeats each failed test here.
      return hasFailed && !/\[FAIL\]\s*$/.test(message)
        ? [{ name: "The test run", outcome: "failed", message, advice }]
        : [];
    }
    // A test with rows of data holds a result for each.
    const rows = child(element, "InnerResults")?.children ?? [];
    const info = [element, ...rows].map((result) => child(result, "Output", "ErrorInfo")).find(Boolean);
    const [message, trace] = [child(info, "Message")?.text, child(info, "StackTrace")?.text];
    return [{ name: testName, outcome: outcomeOf(hasFailed, outcome === "Passed"), message, trace }];
  },
};

/** Versions 2 and 3. */
const nunit: ReportFormat = {
  tool: "NUnit",
  roots: ["test-results", "test-run"],
  cases: ["test-case", "failure"],
  read(element, parent) {
    const isTest = element.name === "test-case";
    const { name = "", fullname = name, result = "", label, success, site } = (isTest ? element : parent).attributes;
    const failure = isTest ? (child(element, "failure") ?? child(element, "reason")) : element;
    const [message, trace] = [child(failure, "message")?.text, child(failure, "stack-trace")?.text];
    // A suite repeats its tests' failures, and they repeat that of its set-up.
    const isRepeated =
      site === "Child" || site === "Parent" || site === "SetUp" || /^One or more child tests/.test(message ?? "");
    if (!isTest && (!message || (isRepeated && !/TearDown ?:/.test(message)))) return [];
    const hasFailed =
      !isTest ||
      label === "Invalid" ||
      (result ? /^(?:Fail|Error|NotRunnable|Cancelled)/.test(result) : success === "False");
    return [
      { name: fullname, outcome: outcomeOf(hasFailed, result === "Passed" || success === "True"), message, trace },
    ];
  },
};

const xunit: ReportFormat = {
  tool: "xUnit",
  roots: ["assemblies", "assembly"],
  cases: ["test", "error"],
  read(element) {
    const { name = "", result = "Fail" } = element.attributes;
    const failure = child(element, "failure");
    return [
      {
        name,
        file: element.attributes["source-file"],
        line: element.attributes["source-line"],
        outcome: outcomeOf(result === "Fail", result === "Pass"),
        type: failure?.attributes["exception-type"],
        message: child(failure, "message")?.text,
        trace: child(failure, "stack-trace")?.text,
      },
    ];
  },
};

function outcomeOf(hasFailed: boolean, hasPassed: boolean): TestCase["outcome"] {
  if (hasFailed) return "failed";
  return hasPassed ? "passed" : "skipped";
}

export const REPORT_FORMATS = [junit, trx, nunit, xunit];
