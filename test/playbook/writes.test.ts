import { expect, it } from "vitest";
import { loadCatalog, localFiles } from "../../src/playbook/catalog.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { validate } from "../../src/tools/validate.ts";
import { cli } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";

const FILE = ".github/agent-reach/p.yml";

/** What `validate` says, which must be what loading by path and by folder say too. */
async function problemsOf(playbook, otherFiles = {}) {
  const cwd = scratch({ [FILE]: JSON.stringify(playbook), ...otherFiles });
  const [{ problems }] = await validate([FILE], cwd);
  const loaded = await loadPlaybook(FILE, { cwd }).catch((error) => error);
  expect(loaded.problems ?? []).toEqual(problems);
  const { playbooks } = await loadCatalog(localFiles(cwd), { trigger: "comment" });
  expect(playbooks.some(({ name }) => name === "p")).toBe(problems.length === 0);
  return problems.map(({ message }) => message);
}

const running = (run) => ({ commands: { it: { run } } });

it.each([
  ["psql -c 'delete from orders'", 1],
  ['n=$(PGHOST=$host timeout 5 psql -At \\\n  -c "truncate orders"); echo $n', 1],
  ["if true; then kubectl -n $ns delete pod a | wc -l; fi", 1],
  ["date\nredis-cli flushall", 1],
  ["psql -c 'with gone as (delete from orders returning 1) select count(*) from gone'", 1],
  ["psql -c 'with late as (select 1) select count(*) from late' | tail -n 1", 0],
  ["# don't kubectl delete here\necho 'a; kubectl delete pod a'; kubectl get pods", 0],
  ["mkdir /tmp/a; kubectl get pods > /tmp/a/pods; rm -r /tmp/a", 0],
])("the script %j has %i problems", async (script, count) => {
  expect(await problemsOf(running(["bash", "-ec", script]))).toHaveLength(count);
});

const WRITES = / writes, .*Move it to actions/;

it.each([
  ...["tee out", "sort -o out in", "sort --output=out in", "uniq in out", "sudo cp a b", "touch a", "gzip a"],
  ...["git stash", "git -C app stash pop", "git add .", "git branch -D a", "git tag v1", "git diff --output=a"],
  ...["curl -so out https://a.example.com", "curl -X DELETE https://a.example.com", "tar xzf a.tgz"],
  ...["find . -fprint out", "apt-get install a", "redis-cli FLUSHALL", "psql -c 'delete from a'"],
  ...["psql -Atc 'begin; DELETE from a; commit'", "psql '--command= drop table a'", "mysql '-eupdate a set b = 1'"],
  "sqlite3 a.db 'insert into a values (1)'",
])("%s does not load", async (run) => {
  expect(await problemsOf(running(run))).toEqual([expect.stringMatching(WRITES)]);
});

it.each([
  ...["tee /dev/stderr", "sort -rn in", "uniq -f 1 in", "gzip -dc a.gz", "tar tzf a.tgz", "tar -xOf a.tar b"],
  ...["git stash list", "git branch --list", "git tag", "git remote -v", "git log --grep add", "apt list"],
  ...["curl -s -o /dev/null https://a.example.com", "redis-cli get set", "psql -c 'select 1'", "docker compose ps"],
  ...["psql -d update -c 'select 1'", `psql -c "select 'a; drop b'"`, "mysql -e 'show create table a'"],
])("%s only reads", async (run) => {
  expect(await problemsOf(running(run))).toEqual([]);
});

const counting = (slot) => ({
  commands: { it: { run: "head -n ${{ n }}", params: { n: { type: "integer", ...slot } } } },
});
const WRITER = JSON.stringify(running("tee out"));

it.each([
  ["a parent that writes", { extends: "../../other.yml" }, WRITES],
  ["a toolset that writes", { use: ["../../other.yml"] }, WRITES],
  ["an expert that writes", { experts: ["../../other.yml"] }, /not a valid playbook/],
  ["a missing expert", { experts: ["linux-hots"] }, /Did you mean "linux-host"/],
  ["a default that its slot refuses", counting({ max: 9, default: 10 }), /at most 9/],
  [
    "a check that its slot refuses",
    { ...counting({ max: 9 }), checks: { a: { call: "it", with: { n: 10 } } } },
    /at most 9/,
  ],
  ["a path that no patch may change", { fix: { a: { verify: [{ run: "true" }], paths: [".github/"] } } }, /no patch/],
])("a playbook with %s does not load", async (_, playbook, words) => {
  expect(await problemsOf(playbook, { "other.yml": WRITER })).toEqual([expect.stringMatching(words)]);
});

it("finds an expert by the name that it gives itself", async () => {
  const files = { ".github/agent-reach/q.yml": "name: queue\nexperts: [p]" };
  expect(await problemsOf({ experts: ["queue", "linux-host"] }, files)).toEqual([]);
});

it.each([["patrol"], ["serve"], ["mcp"], ["call"]])("%s refuses to start with a check that writes", async (command) => {
  const cwd = scratch({ "p.yml": JSON.stringify({ ...running("tee notes.txt"), checks: { a: { call: "it" } } }) });
  const result = await cli([command, "p.yml"], { cwd, env: { AGENT_REACH_STATE_DIR: `${cwd}/state` }, input: "" });
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(WRITES) });
});
