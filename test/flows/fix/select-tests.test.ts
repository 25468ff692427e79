import fc from "fast-check";
import { expect, it } from "vitest";
import { selectTests } from "../../../src/flows/fix/proof/select-tests.ts";

const project = {
  scriptsOf: ([program]) => (/npm$/.test(program) ? ["vitest run"] : []),
  isPath: (word) => [".", "tests", "test", "shop"].includes(word),
};
const select = (command, { file, test }) =>
  selectTests([command.split(" ")], { file, tests: [test ?? []].flat() }, project)?.[0];

it.each([
  ["pytest", { test: ["a.py::test_a", "a.py::test_b[1]"] }, "pytest -k=test_a or test_b"],
  ["go test ./...", { test: ["cart.TestA", "TestB"] }, "go test ./... -run=TestA|TestB"],
  [
    "pytest --cov shop tests",
    { file: "tests/a.py", test: "tests/a.py::Cart::test_b[1]" },
    "pytest --cov shop -k=test_b ./tests/a.py",
  ],
  ["npm test", { test: "cart > adds (two of them)" }, "npm test -- --testNamePattern=adds .two of them."],
  ["pnpm test", { file: "a.test.ts" }, "pnpm test ./a.test.ts"],
  ["go test ./...", { file: "cart/a_test.go", test: "TestA/b" }, "go test ./cart -run=TestA/b"],
  ["cargo test", { test: "tests::adds" }, "cargo test adds"],
  ["mvn -o test", { file: "src/StockTest.java" }, "mvn -o test -Dtest=StockTest#*"],
  ["make check", { test: "a" }, undefined],
  ["sh -c pytest", { test: "a" }, undefined],
])("%s with %j", (command, selection, expected) => {
  expect(select(command, selection)?.join(" ")).toBe(expected);
});

it("lets no name become an option, a file of arguments or a shell's sign", () => {
  const name = fc.string({ unit: fc.constantFrom(..."a -@$`;'\"\n=&") });
  const command = fc.constantFrom("pytest", "npm test", "go test", "cargo test", "node --test", "mvn test");
  fc.assert(
    fc.property(command, name, (line, test) => {
      for (const word of select(line, { test })?.slice(line.split(" ").length) ?? []) {
        expect(word).toMatch(/^(?:--|\w+|(?:-k|-run|--testNamePattern|--test-name-pattern|-Dtest)=[\w .*#-]*)$/);
      }
    }),
  );
});
