import type { Command } from "./playbook.ts";
import { placeholdersIn } from "./template.ts";
import { operandsOf, programOf, unwrapWithScripts } from "./wrappers.ts";

const PROGRAMS =
  /^(rm|rmdir|unlink|mv|dd|shred|truncate|mkfs(\..+)?|wipefs|chmod|chown|kill|pkill|killall|reboot|shutdown|halt|poweroff|userdel|dropdb|dropuser)$/;

const CONTAINERS = "rm rmi kill stop start restart pause prune down up push";

/** Programs that do many things, with the subcommands that change something. */
const SUBCOMMANDS: Record<string, string> = {
  git: "push reset clean checkout switch restore commit merge rebase revert rm pull gc prune",
  kubectl: "delete apply create replace patch edit scale drain cordon uncordon taint label annotate set restart undo",
  docker: CONTAINERS,
  podman: CONTAINERS,
  systemctl: "start stop restart try-restart reload kill enable disable mask reboot poweroff halt isolate",
  helm: "install upgrade uninstall delete rollback",
  terraform: "apply destroy",
  gh: "delete merge close create edit rerun cancel",
  npm: "publish unpublish",
};
/** Subcommands that only group others, as in `docker system prune`. */
const GROUPS = /^(rollout|system|container|image|volume|network|compose|pr|issue|repo|release|run)$/;
const TAKES_VALUE = /^(-[nCcfHRp]|--(namespace|context|kubeconfig|git-dir|host|file|repo))$/;

const FLAGS: Record<string, RegExp> = {
  sed: /^(-[nrEsz]*i|--in-place)/,
  find: /^-delete$/,
  journalctl: /^--(vacuum|rotate)/,
  rsync: /^--delete/,
};

export const ADVICE =
  "so it cannot be under commands, which only read. Move it to actions, where a person approves each run.";

/** Why this plainly is no read. It catches a slip; the sandbox is what stops a write. */
export function destructiveFault(command: Command): string | undefined {
  for (const run of unwrapWithScripts(command.run)) {
    const program = programOf(run);
    if (PROGRAMS.test(program)) return `${program} changes things, ${ADVICE}`;

    const flag = Object.hasOwn(FLAGS, program) && run.find((argument) => FLAGS[program]?.test(argument));
    if (flag) return `${program} ${flag} changes things, ${ADVICE}`;

    const writes = Object.hasOwn(SUBCOMMANDS, program) ? SUBCOMMANDS[program]?.split(" ") : undefined;
    const verbs = writes ? verbsOf(run, command) : [];
    const verb = verbs.find((word) => writes?.includes(word));
    if (verb) return `${program} ${verb} changes things, ${ADVICE}`;
    const open = verbs.flatMap(placeholdersIn).find((name) => command.params[name]);
    if (open) return `The slot ${open} chooses what ${program} does. Make it an enum of subcommands that only read.`;
  }
  return undefined;
}

/** The words that say what the program is to do. An enum slot stands for each of its values. */
export function verbsOf(run: string[], { params }: Command): string[] {
  const [first = [], second = []] = operandsOf(run, TAKES_VALUE).map((index) => {
    const word = run[index] ?? "";
    const slot = params[placeholdersIn(word)[0] ?? ""];
    return slot?.type === "enum" ? slot.values.map(String) : [word];
  });
  const isGroup = (word: string) => GROUPS.test(word) && (word !== "run" || programOf(run) === "gh");
  return first.some(isGroup) ? [...first, ...second] : first;
}
