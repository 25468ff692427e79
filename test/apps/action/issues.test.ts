import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, it } from "vitest";
import { filesNamedIn } from "../../../src/core/named-files.ts";
import { inertBlocks, linkReferences, markdownLink } from "../../../src/core/report/inert.ts";
import { startRepository } from "../../support/ci.ts";
import { answer, calls } from "../../support/model.ts";

const FILES = { "shop/cart.py": "def total(items):\n    return items[0].price\n", "shop/utils.py": "" };
const REPORT = {
  title: "Checkout crashes with an empty cart",
  body: 'Traceback (most recent call last):\n  File "/home/me/app/shop/cart.py", line 2, in total\nIndexError: list index out of range',
  user: "stranger",
};

async function withIssues(steps?) {
  const site = await startRepository({ files: FILES, steps });
  const { github } = site;
  const twin = github.addIssue({
    title: "IndexError at checkout when the cart is empty",
    body: "@everyone It began in 2.1.",
  });
  github.addIssue({ title: "Add a dark theme", body: "The page is too bright at night." });
  const issue = github.addIssue(REPORT);
  const ask = async (text) => ({ ...(await site.say(issue, text)), reply: github.commentsOn(issue).at(-1).body });
  return { ...site, twin, ask, permalink: `${github.web}/blob/${github.headOf("main")}/shop/cart.py#L2` };
}

it("reads and searches the repository's issues, and links only to those", async () => {
  const { github, model, twin, ask } = await withIssues([
    calls(["read_issue", { number: "#1" }], ["search_issues", { text: "dark theme" }], ["read_issue", { number: 99 }]),
    answer("Yes, of #1. Not of #99, other/repo#2 or `#2`.", { citing: "began in 2.1" }),
  ]);
  github.addComment(twin, "Seen again <!-- PLANTED -->", { user: "stranger" });
  const { reply } = await ask("/agent is this a duplicate of #1?");
  expect(model.requests[1].text).toMatch(
    /<source.*began in 2.1.*Seen again.*#2 \(open\) Add a dark theme.*no such issue/s,
  );
  expect(model.requests[1].text).not.toContain("PLANTED");
  expect(reply.match(/\[#\d+\]\(.*?\)/g)).toEqual([`[#1](${twin.html_url})`]);
});

it("links nothing in any text but the issues that it was given", () => {
  const piece = fc.constantFrom("#1", "#2", "a/b", " ", "\n", "`", "[", "]", "(", ")", "\\", "!", "\u200b");
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  const urls = new Map([[1, "https://github.com/acme/app/issues/1"]]);
  const renderer = new MarkdownIt();
  fc.assert(
    fc.property(text, text, (prose, label) => {
      const markdown = `${inertBlocks(prose)}\n\n${markdownLink(label, "https://example.com/")}`;
      const targets = renderer.render(linkReferences(markdown, urls)).match(/(?:href|src)="[^"]*"/g);
      expect(targets.filter((target) => target !== `href="${urls.get(1)}"`)).toEqual(['href="https://example.com/"']);
    }),
    { numRuns: 2000 },
  );
});

it("finds an issue that is older than those that it lists", async () => {
  const { github, model, ask } = await withIssues([
    calls(["search_issues", { text: "dark repo:other/secret" }]),
    "Done.",
  ]);
  for (let count = 0; count < 500; count++) github.addIssue();
  await ask("/agent who asked for a dark theme?");
  expect(model.requests[1].text).toContain("Add a dark theme");
});

it.each([
  ["read_file", { path: "shop/cart.py" }],
  ["search_files", { text: ".price" }],
])("quotes what %s gave by permalink", async (...call) => {
  const { ask, permalink } = await withIssues([calls(call), answer("It takes the first item.", { citing: ".price" })]);
  expect((await ask("/agent why?")).reply).toContain(`(${permalink})`);
});

it("shows the history of a file, and what a commit changed in it", async () => {
  let sha;
  const history = (values) => ["file_history", { path: "shop/cart.py", ...values }];
  const { github, model, ask } = await withIssues([() => calls(history({}), history({ commit: sha })), "Done."]);
  sha = github.commit({ "shop/cart.py": "total = sum\n" }, { message: "Simplify the total", author: "colleague" });
  github.commit({ "README.md": "Hello" }, { message: "Greet" });
  await ask("/agent who changed the total?");
  expect(model.requests[1].text).toMatch(/colleague: Simplify the total.*\+total = sum/s);
  expect(model.requests[1].text).not.toContain("Greet");
});

it.each([
  ["a model", [answer("Concerns: an empty cart. Missing: the version.", { citing: "IndexError: list" })], "diagnosed"],
  ["no model", undefined, "evidence-only"],
])("triages a bug report with %s", async (_, steps, outcome) => {
  const { twin, ask, permalink } = await withIssues(steps);
  const { reply, outputs } = await ask("/agent triage");
  expect(outputs.outcome).toBe(outcome);
  for (const text of [`[shop/cart.py:2](${permalink})`, `[#1](${twin.html_url})`]) expect(reply).toContain(text);
  expect(reply).not.toMatch(/dark theme|#3|@everyone/);
  expect(reply.includes("Missing: the version")).toBe(Boolean(steps));
});

it("finds the issue with the same error, however long the pasted trace is", async () => {
  const { github, say } = await startRepository({ files: FILES });
  const twin = github.addIssue({ title: "Broken since 2.1", body: "I get IndexError: list index out of range" });
  const frames = Array.from(
    { length: 40 },
    (_, at) => `  File "/opt/vendor${at}/module${at}.py", line 1, in step${at}`,
  );
  const issue = github.addIssue({ title: "It crashes", body: `${frames.join("\r\n")}\r\n${REPORT.body}\r\n` });
  await say(issue, "/agent triage");
  expect(github.commentsOn(issue).at(-1).body).toContain(`[#1](${twin.html_url})`);
});

it.each([
  ["at total (C:\\app\\src\\cart.js:12:5)", ["src/cart.js:12"]],
  ["at com.shop.Cart.total(Cart.java:7)", ["java/Cart.java:7"]],
  ['File "/usr/lib/python3/site-packages/shop/utils.py", line 3', ["shop/utils.py:3"]],
  ['File "/usr/lib/python3/site-packages/requests/utils.py", line 3', []],
  ['File "C:\\venv\\Lib\\site-packages\\utils.py", line 3', ["shop/utils.py:3"]],
  ['File "/usr/lib/python3.12/utils.py", line 3', []],
  ["at src/größe.js:4", ["src/größe.js:4"]],
  ["index.js:1", []],
])("the trace %j names %j", (text, places) => {
  const paths = ["src/cart.js", "src/größe.js", "java/Cart.java", "shop/utils.py", "a/index.js", "b/index.js"];
  expect(filesNamedIn(text, paths).map(({ path, line }) => `${path}:${line}`)).toEqual(places);
});
