import * as z from "zod";
import type { Evidence } from "../core/evidence/evidence.ts";
import { linesWithin } from "../core/evidence/prompt-source.ts";
import type { Line, Source } from "../core/evidence/source.ts";
import { count } from "../core/report/phrases.ts";
import { defineTool, type Tool, type ToolResult } from "./tool.ts";

/** How much one call gives. */
export interface PageSize {
  lines: number;
  chars: number;
  matches: number;
}

export const SHORT_PAGE: PageSize = { lines: 150, chars: 4000, matches: 40 };
export const LONG_PAGE: PageSize = { lines: 400, chars: 24_000, matches: 60 };

/** Paging and search through any source, so that nobody needs a pipe. */
export function readingTools(evidence: Evidence, size: PageSize): Tool[] {
  const withSource = (name: string | undefined, read: (source: Source) => Promise<ToolResult>) => {
    const source = evidence.find(name);
    return source ? read(source) : { note: `No such source. There are: ${evidence.ids.join(", ") || "none yet"}.` };
  };
  const source = z.string().optional().describe("Its id");
  return [
    defineTool({
      name: "read_source",
      description: "Read a source from a line, up to endLine if given, parts not yet shown too",
      parameters: z.object({ source, line: z.coerce.number().default(1), endLine: z.coerce.number().optional() }),
      run({ source, line, endLine = 0 }) {
        const lines = endLine >= line ? Math.min(size.lines, endLine - line + 1) : size.lines;
        return withSource(source, (found) => readPage(found, line, { ...size, lines }));
      },
    }),
    defineTool({
      name: "search_source",
      description: "Find the lines of a source that contain a text, on from a line",
      parameters: z.object({ source, text: z.coerce.string().min(1), line: z.coerce.number().default(1) }),
      run: ({ source, ...wanted }) => withSource(source, (found) => search(found, wanted, size)),
    }),
  ];
}

export async function readPage(source: Source, from: number, size = SHORT_PAGE): Promise<ToolResult> {
  const page: Line[] = [];
  for await (const batch of source.read()) {
    page.push(...batch.filter(({ number }) => number >= from).slice(0, size.lines + 1));
    if (page.length > size.lines) break;
  }
  if (page.length === 0) return { note: from > 1 ? `It ends before line ${from}.` : "It is empty." };
  const lines = linesWithin(page.slice(0, size.lines), size.chars);
  const next = page[lines.length];
  return { passages: [{ source, lines }], note: next && `It goes on at line ${next.number}.` };
}

/** By plain text: a pattern of the model's could run for ever. */
async function search(
  source: Source,
  { text, line }: { text: string; line: number },
  size: PageSize,
): Promise<ToolResult> {
  const wanted = text.toLowerCase();
  const matches: Line[] = [];
  let total = 0;
  for await (const batch of source.read()) {
    for (const found of batch) {
      if (found.number < line || !found.text.toLowerCase().includes(wanted)) continue;
      // One more than is shown says where the rest begin.
      if (++total <= size.matches + 1) matches.push(found);
    }
  }
  if (total === 0) return { note: "No line contains that." };
  const lines = linesWithin(matches.slice(0, size.matches), size.chars);
  const next = matches[lines.length];
  const rest = next ? ` For the rest, search again from line ${next.number}.` : "";
  return { passages: [{ source, lines }], note: `${count(total, "line")} matched; ${lines.length} shown.${rest}` };
}
