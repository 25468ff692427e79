import { SEVERITIES } from "../../core/severity.ts";
import { type Outline, outlineOf, sharesPage, tagsOf } from "../../flows/incidents/outage/outline.ts";
import { viewOf } from "../../flows/incidents/outage/view.ts";
import type { IncidentRecord } from "../../flows/incidents/record.ts";
import type { OutageDetails } from "../../notify/notice.ts";
import type { Database } from "./tables.ts";

/** These bound what a storm costs each incident. One that is not found pages by itself. */
const MAX_RELATED = 100;
const MAX_ALIKE = 3;
const MAX_PARTS = 200;
const MAX_ALSO_FAILING = 6;

/** `outlines` has a small row for each opening, and `outline_tags` finds the open ones that bear on an incident. */
export function outlinesIn(db: Database) {
  const outlines = db.selectFrom("outlines").select("data");
  const read = async (query: { execute(): Promise<{ data: string }[]> }) =>
    (await query.execute()).map(({ data }): Outline => JSON.parse(data));
  const byId = (id: string) => read(outlines.where("id", "=", id));
  const tagged = (tags: string[], limit: number) =>
    read(
      db
        .selectFrom("outline_tags")
        .innerJoin("outlines", "outlines.id", "outline_tags.id")
        .select("data")
        .where("tag", "in", tags)
        .orderBy("seq", "desc")
        .limit(limit),
    );
  /** The opening whose page it is, open or not. */
  const holderOf = async (thread: string) =>
    (
      await read(outlines.where("thread", "=", thread).where("is_part", "=", 0).orderBy("opened_at", "desc").limit(1))
    )[0];

  const openPartsOf = (thread: string) =>
    read(
      outlines
        .where("thread", "=", thread)
        .where("is_part", "=", 1)
        .where("closed_at", "=", 0)
        .orderBy("opened_at", "desc")
        .limit(MAX_RELATED),
    );

  /** With the cause of each, and the holder of its page. */
  async function withCauses(found: Outline[]): Promise<Outline[]> {
    const all = new Map(found.map((outline) => [outline.id, outline]));
    for (const id of new Set(found.flatMap(({ partOf }) => partOf?.cause ?? []))) {
      for (const cause of all.has(id) ? [] : await byId(id)) all.set(id, cause);
    }
    for (const thread of new Set(found.flatMap(({ partOf }) => partOf?.page?.thread ?? []))) {
      const holder = await holderOf(thread);
      if (holder) all.set(holder.id, holder);
    }
    return [...all.values()];
  }

  async function viewAround(self: Outline): Promise<OutageDetails> {
    const sharing = outlines.where("thread", "=", self.page.thread).where("is_part", "=", 1);
    const parts = [
      ...(sharesPage(self) ? [] : await read(sharing.orderBy("opened_at").limit(MAX_PARTS))),
      ...(await read(outlines.where("cause", "=", self.id).orderBy("opened_at").limit(MAX_PARTS))),
    ];
    const others: Outline[] = [];
    for (const severity of SEVERITIES) {
      if (others.length <= MAX_ALSO_FAILING)
        others.push(...(await tagged([`alone ${severity}`], MAX_ALSO_FAILING + 2)));
    }
    const [cause] = self.partOf ? await byId(self.partOf.cause) : [];
    return viewOf(self, { cause, parts, others, isCut: parts.length >= MAX_PARTS });
  }

  return {
    holderOf,
    /** What its own place in an outage depends on. */
    above: async (self: Outline) => (await withCauses([self])).filter(({ id }) => id !== self.id),

    /** All that `advanceAmong` needs to know of the other incidents. */
    async around(self: Outline): Promise<Outline[]> {
      if (self.closedAt !== undefined) return sharesPage(self) ? [] : openPartsOf(self.page.thread);
      const related = await tagged(tagsOf(self).sought, MAX_RELATED);
      const alike = self.signs.likeness ? await tagged([`like ${self.signs.likeness}`], MAX_ALIKE) : [];
      return (await withCauses([...related, ...alike, self])).filter(({ id }) => id !== self.id);
    },

    /** The open incidents of a playbook, or of `playbook/target`. */
    openIn: (dependency: string) => tagged([`is ${dependency}`], MAX_RELATED),

    /** An opening's cause, its parts, and what else fails now. */
    async view(id: string): Promise<OutageDetails | undefined> {
      const [self] = await byId(id);
      return self && viewAround(self);
    },
  };
}

/** Brings the rows of an incident's opening up to date. A change that other incidents would not notice writes nothing. */
export async function saveOutline(db: Database, before: IncidentRecord | undefined, after: IncidentRecord) {
  if (!after.id) return;
  const outline = outlineOf(after);
  const earlier = before?.id === after.id ? outlineOf(before) : undefined;
  const data = JSON.stringify(outline);
  if (data === JSON.stringify(earlier)) return;
  const { id, page, partOf, openedAt, closedAt = 0 } = outline;
  const row = {
    thread: page.thread,
    cause: partOf?.cause ?? "",
    is_part: Number(sharesPage(outline)),
    closed_at: closedAt,
    data,
  };
  await db
    .insertInto("outlines")
    .values({ id, opened_at: openedAt, ...row })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
    .execute();

  const tags = storedTags(outline);
  if (earlier && String(tags) === String(storedTags(earlier))) return;
  if (earlier) await db.deleteFrom("outline_tags").where("id", "=", id).execute();
  if (tags.length > 0)
    await db
      .insertInto("outline_tags")
      .values(tags.map((tag) => ({ tag, id })))
      .execute();
}

function storedTags(outline: Outline): string[] {
  const { closedAt, partOf, severity, signs } = outline;
  if (closedAt !== undefined) return [];
  const isListed = outline.faults.length > 0 && !partOf?.page;
  return [
    ...tagsOf(outline).own,
    ...(signs.likeness ? [`like ${signs.likeness}`] : []),
    ...(isListed ? [`alone ${severity}`] : []),
  ];
}
