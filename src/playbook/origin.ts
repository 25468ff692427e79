import type { YamlFile } from "./document.ts";
import type { Trial } from "./examples.ts";
import type { PlaybookFiles } from "./files.ts";
import type { Command } from "./playbook.ts";
import type { Problem } from "./problem.ts";
import type { Setting } from "./schema.ts";

/** A playbook that is being read, and what has turned up so far. */
export interface Origin {
  file: string;
  files: PlaybookFiles;
  problems: Problem[];
  trials: Trial[];
  /** By their files. Each is read once, however many targets use it. */
  toolsets: Map<string, Toolset | undefined>;
  /** The commands that each toolset has given, by its file and its settings. Many targets differ in none of those. */
  commands: Map<string, Command[]>;
}

/** A toolset's file, with all but its commands parsed. */
export interface Toolset {
  name?: string;
  settings: Record<string, Setting>;
  file: string;
  yaml: YamlFile;
}
