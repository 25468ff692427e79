import { basename } from "node:path";
import { commandsIn } from "./split-run.ts";

/** Programs that run the program named after their own options, with those of the options that take a value. */
const WRAPPERS: Record<string, RegExp> = {
  busybox: /^$/,
  doas: /^-[uC]$/,
  env: /^(-[uC]|--unset|--chdir)$/,
  ionice: /^-[cn]$/,
  nice: /^-n$/,
  nohup: /^$/,
  npx: /^(-p|--package)$/,
  runuser: /^-[ug]$/,
  setsid: /^$/,
  stdbuf: /^-[ioe]$/,
  sudo: /^(-[ugCDhpRT]|--user|--group)$/,
  time: /^-[fo]$/,
  timeout: /^(-[ks]|--signal|--kill-after)$/,
  xargs: /^-[adEILnPs]$/,
};
/** Those whose first operand is their own: a duration, a folder or a lock file. */
const WITH_OPERAND = ["timeout", "chroot", "flock"];

export const SHELLS = /^(a|ba|da|k|z)?sh$/;
/** These change things through a network or a socket, where the sandbox cannot stop them. */
const CLIENTS =
  /^(psql|dropdb|dropuser|mysql|mariadb|clickhouse-client|sqlcmd|redis-cli|kubectl|helm|docker|podman|systemctl|gh)$/;

export function programOf([program = ""]: string[]): string {
  return basename(program).toLowerCase();
}

/** An argument list, then each that it would run in turn: `sudo timeout 5 rm x` runs `timeout 5 rm x`, then `rm x`. */
export function unwrap(run: string[]): string[][] {
  const inner = run.slice(startOfInner(run) ?? run.length);
  return inner.length > 0 ? [run, ...unwrap(inner)] : [run];
}

/** Like `unwrap`, with the clients of servers that a shell's script starts. A script may write its own scratch files. */
export function unwrapWithScripts(run: string[]): string[][] {
  return unwrap(run).flatMap((outer) => {
    const flag = SHELLS.test(programOf(outer))
      ? outer.findIndex((argument) => /^-[a-bd-z]*c[a-z]*$/.test(argument))
      : -1;
    const inScript = flag < 0 ? [] : commandsIn(outer[flag + 1] ?? "").flatMap(unwrapWithScripts);
    return [outer, ...inScript.filter((inner) => CLIENTS.test(programOf(inner)))];
  });
}

/** The positions of the arguments after the program that are neither an option nor an option's value. */
export function operandsOf(run: string[], takesValue: RegExp): number[] {
  const isOperand = (argument: string, index: number) =>
    index > 0 && !argument.startsWith("-") && !(index > 1 && takesValue.test(run[index - 1] ?? ""));
  return run.flatMap((argument, index) => (isOperand(argument, index) ? [index] : []));
}

function startOfInner(run: string[]): number | undefined {
  const program = programOf(run);
  const after = (pattern: RegExp) => run.findIndex((argument) => pattern.test(argument)) + 1 || undefined;
  if (program === "find") return after(/^-(exec|ok)(dir)?$/);
  if (program === "kubectl") return run.includes("exec") ? after(/^--$/) : undefined;
  if (program === "docker" || program === "podman") {
    const operands = operandsOf(run, /^(-[euwvpHf]|--(env|user|workdir|volume|name|network|context|host|file))$/);
    const verb = operands.slice(0, 2).findIndex((index) => /^(exec|run)$/.test(run[index] ?? ""));
    return verb < 0 ? undefined : operands[verb + 2];
  }
  const hasOperand = WITH_OPERAND.includes(program);
  if (!hasOperand && !Object.hasOwn(WRAPPERS, program)) return undefined;
  const operands = operandsOf(run, WRAPPERS[program] ?? /^-[wE]$/).filter((index) => !/^\w+=/.test(run[index] ?? ""));
  return operands[hasOperand ? 1 : 0];
}
