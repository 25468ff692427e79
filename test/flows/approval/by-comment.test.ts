import { expect, it } from "vitest";
import { authorise } from "../../../src/flows/approval/authorise.ts";
import { Post } from "../../../src/github/posts.ts";
import { thread } from "./thread.ts";

const plan = {
  kind: "quarantine",
  executor: "action",
  tests: [{ workflow: "CI", subject: "test_clock", error: "late" }],
};
async function ask({ user = "maintainer", kind, fault, ...more } = {}) {
  const { server, github, pull, plans } = await thread();
  const comment = Post.parse(server.addComment(pull, "/agent quarantine test_clock", { user }));
  if (fault) server.fail(403, { on: fault });
  const request = { via: "comment", github, thread: pull.number, comment, shownAt: comment.createdAt, ...more };
  return () => authorise(kind ? plans[kind] : plan, request);
}

it("grants a maintainer's quarantine once", async () => {
  const decide = await ask();
  expect(await decide()).toMatchObject({ kind: "granted", by: "maintainer", plan });
  expect(await decide()).toEqual({ kind: "ignored", reason: "That comment has been answered already." });
});

it("grants one of two processes that answer at once", async () => {
  const decide = await ask();
  expect((await Promise.all([decide(), decide()])).map(({ kind }) => kind).sort()).toEqual(["granted", "ignored"]);
});

it.each([
  [{ user: "triager" }, "does not have write access"],
  [{ user: "helper[bot]" }, "is a bot"],
  [{ fault: "/permission" }, "could not be checked"],
  [{ shownAt: Date.now() + 3_600_000 }, "has changed since"],
  [{ shownAt: Number.NaN }, "has changed since"],
  [{ check: async () => "Too many." }, "Too many"],
  [{ kind: "rerun" }, "takes a label"],
  [{ kind: "fix" }, "takes a label"],
  [{ kind: "action" }, "takes a label"],
  [{ kind: "none" }, "takes a label"],
])("refuses %j", async (how, says) => {
  expect(await (await ask(how))()).toEqual({ kind: "refused", reason: expect.stringContaining(says) });
});

it("grants each of two comments in one thread", async () => {
  const { server, github, pull } = await thread();
  for (const user of ["maintainer", "colleague"]) {
    const comment = Post.parse(server.addComment(pull, "/agent quarantine test_clock", { user }));
    const request = { via: "comment", github, thread: pull.number, comment, shownAt: comment.createdAt };
    expect(await authorise(plan, request)).toMatchObject({ kind: "granted", by: user });
    expect(await authorise(plan, request)).toMatchObject({ reason: "That comment has been answered already." });
  }
});
