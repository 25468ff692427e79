import type { Command } from "../../playbook/playbook.ts";
import type { BuiltIn } from "./built-in.ts";

export interface BuiltInModule {
  load(): Promise<{ commands: Record<string, BuiltIn> }>;
  /** What must be installed on this machine for its commands to work. */
  program?: string;
  /** It can look from a target's own host, which it does with `run`. Otherwise it is refused for such a target. */
  worksOverSsh?: boolean;
}

/** By the word that stands for each at the start of a `run`. */
const MODULES: Record<string, BuiltInModule> = {
  "builtin:dns": { load: () => import("./network/dns.ts") },
  "builtin:docker": { load: () => import("./docker.ts"), program: "docker", worksOverSsh: true },
  "builtin:files": { load: () => import("./files.ts"), program: "grep", worksOverSsh: true },
  "builtin:http": { load: () => import("./network/http.ts"), worksOverSsh: true },
  "builtin:kubernetes": { load: () => import("./kubernetes/commands.ts"), program: "kubectl" },
  "builtin:linux": { load: () => import("./linux/commands.ts"), worksOverSsh: true },
  "builtin:postgres": { load: () => import("./postgres/commands.ts"), program: "psql", worksOverSsh: true },
  "builtin:systemd": { load: () => import("./systemd.ts"), program: "journalctl", worksOverSsh: true },
  "builtin:tcp": { load: () => import("./network/tcp.ts"), worksOverSsh: true },
  "builtin:tls": { load: () => import("./network/tls.ts") },
  "builtin:loki": { load: () => import("./monitoring/loki.ts") },
  "builtin:prometheus": { load: () => import("./monitoring/prometheus.ts") },
};

export function builtInModuleOf({ run: [program = ""] }: Pick<Command, "run">): BuiltInModule | undefined {
  return Object.hasOwn(MODULES, program) ? MODULES[program] : undefined;
}
