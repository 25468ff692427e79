import * as z from "zod";
import { messageOf } from "../../../core/errors.ts";
import { oneLine } from "../../../core/report/inert.ts";
import { type BuiltInCall, CouldNotSee } from "../built-in.ts";

const MAX_REPLY_MB = 64;

/** A server that wraps its answers as Prometheus does. Loki is one. */
export interface Server {
  name: string;
  /** The variable that holds its address. */
  variable: string;
  /** Where its API is, below that address. */
  root: string;
  headers(env: NodeJS.ProcessEnv): Record<string, string | undefined>;
}

export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

const Reply = z.object({
  status: z.string(),
  data: z.unknown().optional(),
  error: z.string().optional(),
  warnings: z.array(z.string()).nullish(),
});

/** Gives a function that asks the server's API, and parses the `data` of its answer. */
export function apiOf({ name, variable, root, headers }: Server) {
  const blind = (why: string) => new CouldNotSee(`${name}: ${why}`);
  return async function ask<Data>(
    call: BuiltInCall,
    path: string,
    parameters: Record<string, string | number>,
    shape: z.ZodType<Data>,
  ): Promise<Data> {
    const base = call.env[variable]?.trim();
    if (!base) throw blind(`no server is named. Set ${variable}, or the toolset's url.`);
    const url = URL.parse(`${base.replace(/\/$/, "")}/${root}/${path}`);
    if (!url?.host || url.password) throw blind("its address must start with http:// or https://, with no password.");
    for (const [key, value] of Object.entries(parameters)) url.searchParams.set(key, String(value));

    const given = Object.entries(headers(call.env)).filter((header): header is [string, string] => Boolean(header[1]));
    const { response, body } = await call
      .request(url, { headers: given, size: MAX_REPLY_MB * 2 ** 20 })
      .then(async (response) => ({ response, body: await response.text() }))
      .catch((error) => {
        const isTooLong = error.type === "max-size";
        throw blind(isTooLong ? `it sent over ${MAX_REPLY_MB} MB. Ask for less.` : `no answer (${messageOf(error)}).`);
      });

    const reply = Reply.safeParse(jsonIn(body)).data;
    if (reply?.error) throw blind(oneLine(call.redact(reply.error), 500));
    if (!response.ok) throw blind(`it answered with status ${response.status}: ${oneLine(call.redact(body), 300)}`);
    const data = shape.safeParse(reply?.data);
    if (reply?.status !== "success" || !data.success) {
      throw blind(`the answer is not ${name}'s. Give the server's own address, with no path of the API.`);
    }
    // Prometheus 2 lists its advice on a query's style among the warnings, though nothing is missing.
    for (const warning of reply.warnings?.filter((text) => !text.startsWith("PromQL info:")) ?? []) {
      call.sawOnlyPart(`${name} warns that its answer may be incomplete: ${oneLine(call.redact(warning), 300)}`);
    }
    return data.data;
  };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
