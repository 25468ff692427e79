import { type BuiltIn, type BuiltInCall, CommandFailed, CouldNotSee } from "../built-in.ts";
import { QUERIES, type Query } from "./queries.ts";

/** Set for the one transaction, because a pooler refuses them at login and would pass a session's on to other clients. */
const LIMITS = "set transaction read only; set local statement_timeout = '15s';";
const EXIT_NO_CONNECTION = 2;

export const commands: Record<string, BuiltIn> = Object.fromEntries(
  Object.entries(QUERIES).map(([name, query]) => [name, (call: BuiltInCall) => ask(call, query)]),
);

async function ask(call: BuiltInCall, { sql, isTable, unseen = [] }: Query): Promise<string[]> {
  const gaps = unseen.length > 0 ? unseen.join(" union all ") : "select null::text where false";
  const [notSeen = "", ...lines] = await psql(call, [
    `${LIMITS} select 'not seen:' || coalesce(string_agg(distinct gap, ' '), '') from (${gaps}) as gaps (gap)`,
    ...(isTable ? ["\\pset tuples_only off"] : []),
    `${LIMITS} ${sql}`,
  ]);
  if (!notSeen.startsWith("not seen:")) throw new CouldNotSee(`psql gave an answer that we do not know: ${notSeen}`);
  if (notSeen !== "not seen:") call.sawOnlyPart(notSeen.slice("not seen:".length));
  return lines;
}

async function psql(call: BuiltInCall, statements: string[]): Promise<string[]> {
  // -X ignores ~/.psqlrc, and -w never asks for a password.
  const argv = ["psql", "-XwAtq", "--set=ON_ERROR_STOP=1", ...statements.flatMap((each) => ["-c", each])];
  try {
    return (await call.run(argv)).trimEnd().split(/\r?\n/);
  } catch (error) {
    // A server that refuses a query is up, and has told us nothing.
    const isRefusal = error instanceof CommandFailed && error.exitCode !== EXIT_NO_CONNECTION;
    throw isRefusal ? new CouldNotSee(error.message.split("\n")[0]) : error;
  }
}
