import { sql } from "kysely";
import { expect, it } from "vitest";
import { connect } from "../../../src/runner/database/connect.ts";
import { openStore } from "../../../src/runner/database/store.ts";
import { scratch } from "../../support/scratch.ts";
import { describeStore } from "../../support/store-suite.ts";

describeStore(() => ({ AGENT_REACH_STATE_DIR: scratch() }));

it("names the folder and the setting when the state is damaged", async () => {
  const folder = scratch({ "state.db": "This is no database. ".repeat(100) });
  await expect(openStore({ AGENT_REACH_STATE_DIR: folder })).rejects.toThrow(/cannot be opened.*AGENT_REACH_STATE_DIR/);
});

it("refuses the address of another database without repeating it", async () => {
  const opening = openStore({ AGENT_REACH_DATABASE_URL: "mysql://me:hunter2@127.0.0.1/x" });
  await expect(opening).rejects.toThrow(
    /^AGENT_REACH_DATABASE_URL must start with postgres:\/\/\. Unset it to use SQLite\.$/,
  );
});

it.each(["insert into notes values (1)", "insert into notes values (1) returning n", "begin immediate"])(
  "reads and writes again after `%s` has given up on another process's lock",
  async (blocked) => {
    const env = { AGENT_REACH_STATE_DIR: scratch() };
    const [ours, theirs] = [(await connect(env)).db, (await connect(env)).db];
    const run = async (db, text) => (await sql.raw(text).execute(db)).rows;
    await run(ours, "pragma busy_timeout = 1");
    for (const text of ["create table notes (n)", "begin immediate", "insert into notes values (2)"])
      await run(theirs, text);
    await expect(run(ours, blocked)).rejects.toThrow("locked");
    expect(await run(ours, "select n from notes")).toEqual([]);
    await run(theirs, "commit");
    await run(ours, "insert into notes values (3)");
    expect(await run(ours, "select n from notes")).toEqual([{ n: 2 }, { n: 3 }]);
    await Promise.all([ours.destroy(), theirs.destroy()]);
  },
);
