import type { YamlFile } from "./document.ts";
import type { Trial } from "./examples.ts";
import type { PlaybookFiles } from "./files.ts";
import type { Problem } from "./problem.ts";

/** A playbook that is being read, and what has turned up so far. */
export interface Origin {
  file: string;
  files: PlaybookFiles;
  problems: Problem[];
  trials: Trial[];
  /** By their files. Each is read once, however many targets use it. */
  toolsets: Map<string, YamlFile | undefined>;
}
