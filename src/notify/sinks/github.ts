import * as z from "zod";
import type { NoticeEvent } from "../notice.ts";
import { type Sink, When } from "../sink.ts";

const Settings = z.strictObject({ repo: z.string().optional(), when: When });

/** An action's result is in its issue already, under the claim. */
const LEFT_OUT: NoticeEvent[] = ["acted", "reminder"];

/** An issue for each incident. It has no `send`: an issue shows the incident's record, so whoever keeps that writes it. */
export const github = {
  name: "GitHub",
  schema: Settings,
  batch: "incident",
  takes: ({ event }) => !LEFT_OUT.includes(event),
} satisfies Sink<z.infer<typeof Settings>>;
