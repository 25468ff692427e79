import * as z from "zod";
import { clip, inertMarkdown, markdownLink } from "../../../core/report/inert.ts";
import { paragraphs } from "../../../core/report/markdown.ts";
import type { GitHub } from "../../../github/client.ts";
import { upsertIssue } from "../../../github/issues.ts";
import type { PostKind } from "../../../github/marker.ts";
import { Trace } from "../stored/recognise.ts";
import { Correction } from "../stored/remembered.ts";

/** With the list, a marker of this size fits an issue. */
const MAX_STATE_BYTES = 25_000;

const Entry = z.object({
  fingerprint: z.string(),
  headline: z.string(),
  correction: Correction,
  trace: Trace.optional(),
});
export type Corrected = z.infer<typeof Entry>;
const State = z.object({ version: z.literal(1), entries: z.array(Entry) });

/** One closed issue holds them all, since a cause outlives the thread in which it was corrected. */
export const CORRECTIONS: PostKind<z.infer<typeof State>> = { name: "corrections", state: State };

export async function storeCorrection(github: GitHub, entry: Corrected): Promise<void> {
  await upsertIssue(github, { kind: CORRECTIONS, key: "all" }, (current) => {
    const others = current?.state.entries.filter(({ fingerprint }) => fingerprint !== entry.fingerprint) ?? [];
    const entries = [
      { ...entry, headline: clip(entry.headline, 150), trace: entry.trace && Trace.parse(entry.trace) },
      ...others,
    ];
    // A correction matters more than the means to find it under another fingerprint.
    for (const old of entries.toReversed())
      if (Buffer.byteLength(JSON.stringify(entries)) > MAX_STATE_BYTES) old.trace = undefined;
    while (Buffer.byteLength(JSON.stringify(entries)) > MAX_STATE_BYTES) entries.pop();
    const lines = entries.map(
      ({ headline, correction: { text, by, url } }) =>
        `- ${inertMarkdown(headline)}: **${inertMarkdown(clip(text, 200))}** (${markdownLink(by, url)})`,
    );
    const text = paragraphs([
      "Agent-Reach keeps here what maintainers have corrected. This issue needs nothing from you.",
      lines.join("\n"),
    ]);
    const closed = current ? {} : { open: false, isPlaceholder: true };
    return { title: "Corrections of CI reports", state: { version: 1 as const, entries }, text, ...closed };
  });
}
