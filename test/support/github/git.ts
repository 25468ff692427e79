import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const STATUSES = { A: "added", D: "removed" };
const IDENTITY = { name: "maintainer", email: "maintainer@example.com" };

/** A real bare repository that comes into being with its first use, so that tests without one start no process. */
export function lazyRepository(defaultBranch) {
  let folder;
  const git = {
    get exists() {
      return folder !== undefined;
    },
    get folder() {
      if (!folder) {
        folder = mkdtempSync(join(tmpdir(), "agent-reach-remote-"));
        git.run(["init", "--bare", "--template=", `--initial-branch=${defaultBranch}`]);
      }
      return folder;
    },
    bytes: (args, { input, env } = {}) =>
      execFileSync("git", args, {
        input,
        stdio: "pipe",
        maxBuffer: 2 ** 28,
        env: { PATH: process.env.PATH, GIT_DIR: git.folder, GIT_CONFIG_NOSYSTEM: "1", ...signedAs(IDENTITY), ...env },
      }),
    run: (args, options?) => git.bytes(args, options).toString().trimEnd(),
    /** Undefined when git refuses, or there is no repository yet. */
    attempt(args, options?) {
      try {
        return git.exists ? git.run(args, options) : undefined;
      } catch {
        return undefined;
      }
    },
    resolve: (name, type = "commit") => git.attempt(["rev-parse", "--verify", "--end-of-options", `${name}^{${type}}`]),
    read: (ref, path) => git.bytes(["cat-file", "blob", `${ref}:${path}`]).toString(),
    branches: () => git.attempt(["branch", "--format=%(refname:short)"])?.split("\n") ?? [],

    /** `files` maps a path to its content, to `{ content, mode }`, or to null to delete it. Gives the commit's id. */
    commit(
      files,
      { branch = defaultBranch, from = defaultBranch, message = "Change files", author = "maintainer" } = {},
    ) {
      const parent = git.resolve(`refs/heads/${branch}`) ?? git.resolve(from);
      const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
      const stream = [
        `commit refs/heads/${branch}\nmark :1\ncommitter ${author} <${author}@example.com> now\n`,
        ...data(message),
        parent ? `from ${parent}\n` : "",
        ...Object.entries(files).flatMap(([path, file]) =>
          file === null
            ? `D ${path}\n`
            : [`M ${file.mode ?? "100644"} inline ${path}\n`, ...data(file.content ?? file)],
        ),
        "\nget-mark :1\n",
      ];
      const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
      return git.run(["fast-import", "--quiet", "--date-format=now"], { input });
    },

    /** Oldest first, in the form of GitHub's list. */
    commits: (...range) =>
      records(git.run(["log", "-z", "--reverse", "--format=%H%n%T%n%P%n%an%n%aI%n%B", ...range])).map((record) => {
        const [sha, tree, parents, name, date, ...message] = record.split("\n");
        return {
          sha,
          commit: { message: message.join("\n").trimEnd(), tree: { sha: tree }, author: { name, date } },
          author: { login: name },
          parents: parents ? parents.split(" ").map((sha) => ({ sha })) : [],
        };
      }),

    changes(range) {
      const listed = git.run(["diff", "-z", "--no-renames", "--name-status", range]);
      return [...listed.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, letter, filename]) => ({
        filename,
        status: STATUSES[letter] ?? "modified",
        patch: git.run(["diff", range, "--", filename]).match(/^@@.*/ms)?.[0],
      }));
    },

    entries: (...args) =>
      records(git.run(["ls-tree", "-z", "--long", ...args])).map((record) => {
        const [, mode, type, sha, size, path] = record.match(/^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s);
        return { path, mode, type, sha, size: Number(size) || 0 };
      }),

    remove: () => folder && rmSync(folder, { recursive: true, force: true }),
  };
  return git;
}

export function signedAs({ name, email }) {
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}

function records(output) {
  return output.split("\0").filter(Boolean);
}
