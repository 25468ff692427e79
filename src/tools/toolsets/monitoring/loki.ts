import * as z from "zod";
import { type BuiltIn, type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { apiOf, Labels } from "./server.ts";

const MINUTE_MS = 60_000;
const MAX_SHOWN_LABELS = 3;
/** These describe one line and not where it came from. A proxy that drops our header leaves them among a stream's labels. */
const OF_ONE_LINE = /^(?:(?:trace|span)_?(?:id|flags)|detected_level|observed_timestamp|severity_(?:number|text))$/i;

const ask = apiOf({
  name: "Loki",
  variable: "LOKI_URL",
  root: "loki/api/v1",
  headers({ LOKI_TENANT: tenant, LOKI_TOKEN: token, LOKI_USERNAME: user, LOKI_PASSWORD: password = "" }) {
    const basic = user && `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
    return {
      authorization: token ? `Bearer ${token}` : basic,
      "x-scope-orgid": tenant,
      // Without it, Loki 3 mixes each line's metadata into its stream's labels.
      "x-loki-response-encoding-flags": "categorize-labels",
    };
  },
});

const Lines = z.discriminatedUnion("resultType", [
  z.object({
    resultType: z.literal("streams"),
    result: z.array(
      z.object({ stream: Labels, values: z.array(z.tuple([z.string().regex(/^\d+$/), z.string()], z.unknown())) }),
    ),
  }),
  z.object({ resultType: z.literal(["matrix", "vector", "scalar"]) }),
]);
const Count = z.object({ result: z.array(z.object({ value: z.tuple([z.number(), z.string()]) })) });

interface Entry {
  /** In nanoseconds. */
  at: bigint;
  stream: Labels;
  text: string;
}

/** Entries are printed one a line, in order of time across all streams. */
export const commands = {
  async logs(call, query, minutes, limit) {
    const to = Date.now();
    const from = to - Number(minutes) * MINUTE_MS;
    return linesOf(await entriesOf(call, { query, from, to, limit: Number(limit), direction: "backward" }));
  },

  /** Each side has its own half of the lines, or a flood of errors after the moment would push out its cause. */
  async around(call, query, minutes, lines, time) {
    const moment = Date.parse(time);
    if (Number.isNaN(moment)) throw new CouldNotSee(`Loki: ${time} is not a time.`);
    const [limit, reach] = [Math.floor(Number(lines) / 2), Number(minutes) * MINUTE_MS];
    const sides = await Promise.all([
      entriesOf(call, { query, from: moment - reach, to: moment, limit, direction: "backward" }),
      entriesOf(call, { query, from: moment, to: moment + reach, limit, direction: "forward" }),
    ]);
    return linesOf(sides.flat());
  },

  async count(call, query, minutes) {
    const { result } = await ask(call, "query", { query: `sum(count_over_time(${query} [${minutes}m]))` }, Count);
    return [result[0]?.value[1] ?? "0"];
  },

  async labels(call, label) {
    return (await ask(call, label ? `label/${label}/values` : "labels", {}, z.array(z.string()).nullish())) ?? [];
  },
} satisfies Record<string, BuiltIn>;

async function entriesOf(
  call: BuiltInCall,
  { from, to, ...search }: { query: string; from: number; to: number; limit: number; direction: string },
): Promise<Entry[]> {
  const data = await ask(call, "query_range", { ...search, start: `${from}000000`, end: `${to}000000` }, Lines);
  if (data.resultType !== "streams")
    throw new CouldNotSee("Loki: the query gives numbers. Give one that selects lines.");
  const entries = data.result.flatMap(({ stream, values }) =>
    values.map(([at, text]) => ({ at: BigInt(at), stream, text })),
  );
  if (entries.length >= search.limit) call.sawOnlyPart(`Only ${search.limit} lines are shown, and there may be more.`);
  return entries;
}

/** Only the first few labels that tell a stream from the others are worth repeating. */
function linesOf(entries: Entry[]): string[] {
  const telling = [...new Set(entries.flatMap(({ stream }) => Object.keys(stream)))].filter(
    (label) => !OF_ONE_LINE.test(label) && entries.some(({ stream }) => stream[label] !== entries[0]?.stream[label]),
  );
  return entries
    .sort((a, b) => Number(a.at - b.at))
    .map(({ at, stream, text }) => {
      const source = telling.filter((label) => Object.hasOwn(stream, label)).slice(0, MAX_SHOWN_LABELS);
      const time = new Date(Number(at / 1_000_000n)).toISOString();
      return [time, ...source.map((label) => `${label}=${stream[label]}`), text.trimEnd()].join(" ");
    });
}
