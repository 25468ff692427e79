// What an incident's record keeps for the sake of outages.
import type { Page } from "../../../notify/notice.ts";

/** All that may tie an incident to another. It is taken when there is news of a failure. */
export interface Signs {
  /** Playbooks, or `playbook/target`. */
  dependsOn: string[];
  /** The hosts and services that it is about. */
  names: string[];
  /** For each thing that has just failed, what its error says could not be reached. */
  errors: string[][];
  /** The machine that `localhost` means, where that is known. */
  machine?: string;
  /** The same for each target on which the same checks fail in the same way. */
  likeness?: string;
  /** How many targets were seen to fail so in the same round. */
  alikeInRound?: number;
  /** A digest of each address that hears of it. */
  audience: string[];
}

/** Why two incidents are one outage. In the last two, neither is known to cause the other. */
export type Evidence =
  | { kind: "declared"; dependency: string }
  | { kind: "named"; place: string }
  | { kind: "same place"; place: string }
  | { kind: "alike" };

export interface PartOf {
  /** The id of the opening that it is joined to, and that one's title at the time. */
  cause: string;
  title: string;
  evidence: Evidence;
  /** The checks or alerts of the cause that the join rests on. It ends when they do. */
  faults: string[];
  /** Its own checks or alerts when it was joined. The evidence says nothing of a later one. */
  sources: string[];
  /** The page that stands for it. Without one it has its own. */
  page?: Page;
  /** It held that page until it ended. */
  gavePage?: true;
  /** Once the cause is over: since when, and how often it has been seen to fail after that. */
  outlives?: { since: number; rounds: number };
}

export interface OutageState {
  signs?: Signs;
  partOf?: PartOf;
  /** The page that it took over from a symptom which came first, or from a peer that has ended. */
  takenPage?: Page;
  /** The opening that took a peer's page, and what had joined the two. */
  inherited?: { id?: string; evidence: Evidence };
  /** How many of its pages another has taken over. Its next page needs a name that none of those has. */
  pagesGiven?: number;
}
