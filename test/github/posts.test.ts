import fc from "fast-check";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { connectGitHub } from "../../src/github/client.ts";
import { upsertComment } from "../../src/github/comments.ts";
import { upsertIssue } from "../../src/github/issues.ts";
import { readPost, writePost } from "../../src/github/marker.ts";
import { BOT, startGitHub } from "../support/github/index.ts";

const kind = { name: "note", state: z.string() };
const marked = (text, key = "ci") => writePost(kind, { key, state: "", text });

it("reads back any key, state and text from a marker that is one HTML comment", () => {
  const anything = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("-->", "a--", "--!>", "\n"));
  fc.assert(
    fc.property(fc.record({ key: anything.filter(Boolean), state: anything, text: anything }), (draft) => {
      const body = writePost(kind, draft);
      expect(readPost(kind, body)).toEqual(draft);
      expect(body.split("\n")[0]).toMatch(/^<!-- [^<>]* -->$/);
    }),
  );
});

describe.each([
  {
    name: "a comment",
    upsert: (client, text, key = "ci") => upsertComment(client, { thread: 1, kind, key }, () => ({ state: "", text })),
    seed: (github, body, user) => github.addComment(1, body, { user }),
    bodies: (github) => github.commentsOn(1).map(({ body }) => body),
  },
  {
    name: "an issue",
    upsert: (client, text, key = "ci") => upsertIssue(client, { kind, key }, () => ({ title: "Red", state: "", text })),
    seed: (github, body, user) => github.addIssue({ body, user }),
    bodies: (github) => github.openIssues().map(({ body }) => body),
  },
])("$name that we keep", ({ upsert, seed, bodies }) => {
  async function start(options = {}) {
    const github = await startGitHub(options);
    github.addPull();
    const write = (text, key?) => upsert(connectGitHub(github.connection), text, key);
    return { github, write };
  }

  it("is created once, then edited, and left alone when nothing has changed", async () => {
    const { github, write } = await start();
    for (const text of ["one", "two", "two"]) await write(text);
    expect(bodies(github)).toEqual([marked("two")]);
    expect(github.writes().map(({ method }) => method)).toEqual(["POST", "PATCH"]);
  });

  it("exists once when three writers race, and leaves another key's alone", async () => {
    const { github, write } = await start();
    await Promise.all([write("same"), write("same"), write("same"), write("other", "lint")]);
    expect(bodies(github).sort()).toEqual([marked("same"), marked("other", "lint")]);
  });

  it.each(["reset", 429, 500, "502-stored", "cut", "html"])("exists once after %s on creating it", async (fault) => {
    const { github, write } = await start();
    const rule = github.fail(fault, { on: "POST" });
    await write("one");
    expect([rule.hits, bodies(github)]).toEqual([1, [marked("one")]]);
  });

  it("loses the double that a dead run left", async () => {
    const { github, write } = await start();
    for (const text of ["one", "double"]) seed(github, marked(text), BOT);
    await write("two");
    expect(bodies(github)).toEqual([marked("two")]);
  });

  it("is not mistaken for a stranger's, or for a quoted marker", async () => {
    const { github, write } = await start();
    const others = [seed(github, marked("forged"), "stranger").body, seed(github, `Log:\n${marked("x")}`, BOT).body];
    await write("ours");
    expect(bodies(github)).toEqual([...others, marked("ours")]);
  });

  it("names the setting to change when the token posts under another account", async () => {
    const { write } = await start({ login: "our-app[bot]" });
    await expect(write("one")).rejects.toThrow("AGENT_REACH_BOT_LOGIN) to our-app[bot]");
  });
});

it("finds an open issue behind 300 newer ones, and keeps a maintainer's title and labels", async () => {
  const github = await startGitHub();
  const ours = github.addIssue({ body: marked("one"), user: BOT, title: "Retitled", labels: ["urgent"] });
  for (let count = 0; count < 300; count++) github.addIssue({ user: BOT, state: "closed" });
  await upsertIssue(connectGitHub(github.connection), { kind, key: "ci" }, () => ({
    title: "Red",
    state: "",
    text: "two",
  }));
  expect(github.openIssues()).toMatchObject([{ id: ours.id, title: "Retitled", body: marked("two") }]);
  expect(github.labelsOn(ours)).toEqual(["urgent"]);
});
