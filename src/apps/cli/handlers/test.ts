import { UsageError } from "../../../core/errors.ts";
import { inertJson, inertTerminal } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import { type Rehearsal, rehearse } from "../../../flows/monitor/rehearse.ts";
import { localFiles, yamlFilesIn } from "../../../playbook/files.ts";
import { REPOSITORY_FOLDER } from "../../../playbook/folders.ts";
import { loadPlaybooks } from "../../../playbook/load.ts";
import { EXIT } from "../exit.ts";

export async function printTests(given: string[], { json }: { json?: boolean }): Promise<void> {
  const place = { cwd: process.cwd(), env: process.env };
  const paths = given.length > 0 ? given : await yamlFilesIn(localFiles(place.cwd), REPOSITORY_FOLDER);
  if (paths.length === 0) throw new UsageError(`There is no playbook in ${REPOSITORY_FOLDER}. Name one to test.`);
  const print = (text: string) => json || process.stdout.write(`${inertTerminal(text)}\n`);

  const tests: (Rehearsal & { playbook: string })[] = [];
  for (const playbook of await loadPlaybooks(paths, place)) {
    const names = Object.keys(playbook.tests);
    if (names.length === 0) print(`${playbook.name} has no tests. Add some under "tests:".\n`);
    for (const name of names) {
      const test = { playbook: playbook.name, ...(await rehearse(playbook, name, place)) };
      tests.push(test);
      print(describe(test));
    }
  }
  const failed = tests.filter(({ failures }) => failures.length > 0).length;
  process.exitCode = failed > 0 ? EXIT.bad : EXIT.done;
  if (json) process.stdout.write(`${inertJson({ version: 1, passed: failed === 0, tests }, 2)}\n`);
  else if (tests.length > 0) print(`${tests.length - failed} of ${count(tests.length, "test")} passed.`);
}

function describe({ playbook, name, failures, messages, report }: Rehearsal & { playbook: string }): string {
  const told = messages.flatMap(({ sinks, text }) => [
    sinks.length > 0 ? `This would go to ${sinks.join(", ")}:` : "No sink would get this:",
    ...text.split("\n").map((line) => `  ${line}`),
  ]);
  const lines = [...failures, ...(told.length > 0 || !report ? told : ["Nobody would be told."])];
  const heading = `${failures.length > 0 ? "FAIL" : "PASS"} ${playbook}: ${name}`;
  return [heading, ...lines.map((line) => `  ${line}`.trimEnd()), ""].join("\n");
}
