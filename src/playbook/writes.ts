import { ADVICE, verbsOf } from "./destructive.ts";
import type { Command } from "./playbook.ts";
import { operandsOf, programOf, unwrapWithScripts } from "./wrappers.ts";

const PROGRAMS =
  /^(cp|scp|install|ln|touch|mkdir|mkfifo|split|chgrp|chattr|fallocate|useradd|usermod|createdb|sponge)$/;

const PACKAGES = "install uninstall remove purge upgrade update add ci";
const SUBCOMMANDS = new Map(
  Object.entries({
    git: "add am apply cherry-pick clone fetch init mv update-ref",
    kubectl: "cp expose autoscale run pause resume",
    docker: "build create load pull tag update",
    "redis-cli": "del unlink set flushall flushdb shutdown",
    ...Object.fromEntries(
      ["apt", "apt-get", "dnf", "yum", "apk", "pip", "pip3", "npm"].map((name) => [name, PACKAGES]),
    ),
  }),
);

/** Matched against the arguments, joined by spaces. Each gives the words that write. */
const ARGUMENTS = new Map(
  Object.entries({
    sort: /(?:^| )(?:-[a-zA-Z]*o|--output)(?![ =]?\/dev\/)/,
    find: /(?:^| )-f(?:print[f0]?|ls) (?!\/dev\/)/,
    git: /(?:^| )--output[ =]/,
    curl: /(?:^| )(?:(?:-[sSfLkq]*o|--output)(?![ =]?(?:\/dev\/|-(?: |$)))|-[sSfLkq]*[OT](?= |$)|--remote-name|--upload-file|(?:-X ?|--request )(?:DELETE|PUT|PATCH))/,
    tar: /^-?(?=[a-zA-Z]*[xc])[a-zA-NP-Z]+(?= )(?!.* (?:-O|--to-stdout|-)(?: |$))|--extract|--create/,
    perl: /^-[a-z]*i(?:\.\w+|[a-z]*)(?= )/,
    sysctl: /(?:^| )(?:-w|--write|[\w.]+=)/,
    crontab: /(?:^| )-[re](?= |$)/,
  }),
);

const SQL_CLIENTS = /^(psql|mysql|mariadb|sqlite3|duckdb|clickhouse-client|sqlcmd)$/;
const SQL_FLAG = /^(?:-[A-Za-z]*?[ceqQ]|--(?:command|execute|query)=)/;
const SQL_WRITE = /^(insert|update|delete|merge|replace|drop|truncate|alter|create|grant|revoke)\s/i;

/** Subcommands of git that write unless their next word is one of these. */
const GIT_READS = new Map(
  Object.entries({
    stash: /^(list|show)$/,
    worktree: /^list$/,
    remote: /^(|-v|--verbose|show|get-url)$/,
    submodule: /^(|status|summary)$/,
    branch: /^(?!-[dDmMcCf]$|--(delete|move|copy|force)$)(|-.*)$/,
    tag: /^(?!-[dasfm]$|--(delete|annotate|force)$)(|-.*)$/,
  }),
);

/** Why this command writes, although it destroys no file. The sandbox would not stop a write over the network. */
export function writingFault(command: Command): string | undefined {
  for (const run of unwrapWithScripts(command.run)) {
    const words = writingWords(run, command);
    if (words !== undefined) return `${`${programOf(run)} ${words}`.trim()} writes, ${ADVICE}`;
  }
  return undefined;
}

function writingWords(run: string[], command: Command): string | undefined {
  const program = programOf(run);
  const files = operandsOf(run, /^-[fsw]$/).filter((index) => !run[index]?.startsWith("/dev/"));
  if (PROGRAMS.test(program) || (program === "tee" && files.length > 0) || (program === "uniq" && files.length > 1)) {
    return "";
  }
  if (/^(g(un)?zip|bzip2|xz|zstd|unzip)$/.test(program)) {
    return run.some((argument) => /^(-[a-z]*[cltpZ]|--(stdout|list|test|version))/.test(argument)) ? undefined : "";
  }
  if (SQL_CLIENTS.test(program)) return run.slice(1).flatMap(statementsIn).map(writingVerb).find(Boolean);
  const verbs = verbsOf(run, command);
  const writes = SUBCOMMANDS.get(program)?.split(" ");
  const [first = ""] = verbs;
  const reads = program === "git" ? GIT_READS.get(first) : undefined;
  const next = run[run.indexOf(first) + 1] ?? "";
  if (reads && run.includes(first) && !reads.test(next) && !next.includes("${{")) return `${first} ${next}`;
  const found = verbs.find((verb) => writes?.includes(verb.toLowerCase()));
  return found ?? ARGUMENTS.get(program)?.exec(run.slice(1).join(" "))?.[0].trim();
}

/** Quoted text is left out, since a semicolon there ends no statement. `with` and `explain analyze` run one too. */
function statementsIn(argument: string): string[] {
  const unquoted = argument
    .replace(SQL_FLAG, "")
    .split("'")
    .filter((_, index) => index % 2 === 0);
  return unquoted.join("").split(/;|\bas ?\(|\bexplain analy[sz]e /i);
}

function writingVerb(statement: string): string | undefined {
  return SQL_WRITE.exec(statement.trim())?.[1];
}
