import * as z from "zod";
import { CATEGORIES } from "../core/report/report.ts";
import { Severity } from "../core/severity.ts";
import { NotifyEntry } from "../notify/destinations.ts";
import { Duration } from "./duration.ts";
import { TestEntry } from "./tests.ts";

const Name = z.string().regex(/^[A-Za-z][\w-]{0,47}$/, "Use letters, digits, _ and -, starting with a letter");
const Value = z.union([z.string(), z.number()]);
const Values = z.record(z.string(), Value);
const Texts = z.array(z.string());
const Globs = z.union([z.string().transform((glob) => [glob]), Texts]);
const Run = z.union([z.string().min(1), z.array(Value).min(1)]);

const slot = {
  description: z.string().optional(),
  default: Value.optional(),
  value: Value.optional().describe("Pins the slot and hides it from the model"),
  allow_dash: z.boolean().default(false).describe("Lets the value start an argument with -"),
};

export const Slot = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("string"),
    pattern: z.string().optional().describe("Must match the whole value"),
    max_length: z.int().positive().default(1000),
    ...slot,
  }),
  z.strictObject({ type: z.literal("integer"), min: z.int().optional(), max: z.int().optional(), ...slot }),
  z.strictObject({ type: z.literal("enum"), values: z.array(Value).min(1), ...slot }),
  z.strictObject({
    type: z.literal("path"),
    within: Texts.min(1).default(["."]),
    allow_secrets: z.boolean().default(false).describe("Lets it name .git internals, .env and key files"),
    ...slot,
  }),
  z.strictObject({
    type: z.literal("url"),
    hosts: Texts.min(1).describe("The hosts that it may name, each with its port unless that is the default"),
    ...slot,
  }),
]);
export type Slot = z.infer<typeof Slot>;

const ActionEntry = z.strictObject({
  description: z.string().optional().describe("What it returns, or what it does"),
  when: z.string().optional().describe("When the model should use it"),
  run: Run.describe("The program and its arguments, with ${{ slot }} where a value goes"),
  params: z.record(Name, Slot).default({}).describe("The slots of `run`"),
  example: Values.optional().describe("Values that `validate` runs through the guard"),
  ok: z.array(z.int()).default([0]).describe("Exit codes that count as success"),
  timeout: Duration.prefault("30s").describe("Its whole process group ends then"),
  env: Texts.default([]).describe("Names of the variables that it is given"),
  set_env: z.record(z.string(), Value).default({}).describe("Variables with fixed values"),
});

export const CommandEntry = ActionEntry.extend({
  network: z.boolean().default(false).describe("Lets it use the network"),
  reads: Texts.default([]).describe("Further paths that the sandbox shows"),
  sockets: Texts.default([]).describe("Unix sockets that the sandbox lets it use"),
  host: z.boolean().default(false).describe("Lets it see the host's processes"),
  retries: z.int().min(0).max(5).default(0).describe("Further tries after a failure or a timeout"),
  cache: Duration.optional().describe("How long its result may be reused"),
  message: z.string().optional().describe("What a check says when the number that it prints is past the limit"),
});
export type CommandEntry = z.infer<typeof CommandEntry>;

const McpServer = CommandEntry.pick({
  timeout: true,
  env: true,
  set_env: true,
  reads: true,
  sockets: true,
  host: true,
}).extend({
  run: Run.optional().describe("The program of a server on stdio"),
  network: z.boolean().optional().describe("Default: whether it is given a variable named like …_URL or …_HOST"),
  url: z.string().optional().describe("The address of a server over streamable HTTP"),
  headers: z.record(z.string(), z.string()).default({}).describe("Sent to `url`. They may use ${{ env.NAME }}"),
  tools: z.array(z.string().min(1)).min(1).describe("Each becomes the command NAME_TOOL. No other can be called"),
});
export type McpServer = z.infer<typeof McpServer>;

const Expect = z.strictObject({
  json: z.string().optional().describe("The path of the subject in JSON output"),
  extract: z.string().optional().describe("A pattern that picks the subject; every match must pass"),
  below: z.number().optional(),
  above: z.number().optional(),
  equals: z.union([Value, z.boolean()]).optional(),
  matches: z.string().optional(),
  not_matches: z.string().optional(),
});
export type Expect = z.infer<typeof Expect>;

const Call = z.strictObject({
  call: z.string().describe("The command"),
  with: Values.default({}).describe("Its values. They may use a variable, a part of the alert or an earlier value"),
  needs: Texts.default([]).describe("Entries that must succeed first"),
  continue_on_error: z.boolean().default(false).describe("Lets what needs this run even when it fails"),
  skip_if: z.string().optional().describe("A pattern. When the command fails with a line that matches, it is skipped"),
});

const Gathering = Call.extend({
  json: z.string().optional().describe("The path of the records to keep from JSON output"),
  fields: Texts.optional().describe("The paths of the fields to keep from each record"),
});
export type Gathering = z.infer<typeof Gathering>;

const Check = Call.extend({
  expect: Expect.optional(),
  message: z
    .string()
    .optional()
    .describe(
      "What it says when it fails. It may use ${{ value }}, ${{ limit }}, ${{ member }}, the slots, and ${{ found }} for the text that failed",
    ),
  severity: Severity.optional().describe("Of its failure. Default: warning"),
  runbook: z
    .string()
    .optional()
    .describe("What to do when it fails: an address, or a Markdown file beside the playbook"),
  dashboard: z.string().optional().describe("The address of its charts"),
});
export type Check = z.infer<typeof Check>;

const DependsOn = z
  .array(z.string().regex(/^[^/]+(\/.+)?$/, "Write a playbook's name, or playbook/target"))
  .max(100)
  .describe("Playbooks, or playbook/target. While one of them fails, a failure here is part of its outage");

const Target = z
  .object({
    name: z
      .string()
      .regex(/^[\p{L}\d][\p{L}\p{M}\d_.:@/ -]{0,99}$/u, "Use up to 100 letters, digits, spaces and _.:@/-"),
    ssh: z.string().optional().describe("user@host, or user@host:port. The commands and actions run there"),
    ssh_config: z.string().optional().describe("A file that ssh reads in place of ~/.ssh/config"),
    depends_on: DependsOn.optional(),
  })
  .catchall(Value);
export type Target = z.infer<typeof Target>;

export const Targets = z
  .array(Target)
  .max(500)
  .default([])
  .describe("The checks run for each, which has its own incident. Any key is a value for ${{ target.KEY }}");

const Matcher = z.strictObject({
  matches: z.string().describe("A pattern for one line, with the group error, and perhaps subject, path and line"),
  category: z.enum(CATEGORIES).exclude(["infrastructure"]).default("unknown"),
  next_step: z.string().optional().describe("What to do about it. It may use any group as {NAME}"),
});

const Known = z.strictObject({
  matches: z.string().describe("A pattern for one line of the evidence"),
  summary: z.string().describe("It and next_steps may use ${{ match.NAME }} for a named group of the pattern"),
  category: z.enum(CATEGORIES).default("unknown"),
  next_steps: Texts.default([]),
  propose: z
    .strictObject({
      action: z.string(),
      with: Values.default({}).describe("Its values. They may use ${{ match.NAME }}"),
    })
    .optional()
    .describe("One of the playbook's `actions`, for a person to approve"),
});
export type Known = z.infer<typeof Known>;

const Approver = z.strictObject({
  name: z.string().trim().min(1).max(100),
  token: z
    .string()
    .regex(/^\$\{\{\s*env\.\w+\s*\}\}$/, "Keep the credential in a variable, and write ${{ env.NAME }} here")
    .describe("Their own credential, of at least 16 characters, as ${{ env.NAME }}"),
});

const Steps = z.array(z.strictObject({ run: Run }));

const Port = z.int().min(1024).max(65535);
const SqlName = z.string().regex(/^\w[\w-]{0,62}$/, "Use letters, digits, _ and -");
const Postgres = z.strictObject({
  port: Port.default(5432),
  user: SqlName.default("postgres").describe("A superuser. Any password is accepted"),
  database: SqlName.default("postgres"),
});

const Service = z.union([
  z.literal("postgres").transform(() => ({ postgres: Postgres.parse({}) })),
  z.strictObject({ postgres: Postgres }),
  z.strictObject({ run: Run, port: Port.describe("The service is ready once this listens") }),
]);

export const RecipeEntry = z.strictObject({
  jobs: Globs.optional().describe("Globs of the jobs that it is for"),
  workflows: Globs.optional().describe("Globs of the workflows that it is for"),
  cwd: z.string().default("."),
  env: z.record(z.string(), Value).default({}),
  timeout: Duration.prefault("10m").describe("For each step"),
  rounds: z.int().min(0).max(10).default(3).describe("How many patches the model may try"),
  reads: Texts.default([]).describe("Further paths that the sandbox shows, such as a toolchain"),
  toolchains: z
    .partialRecord(
      z.enum(["node", "python", "go", "java", "ruby", "dotnet"]),
      z.string({ error: 'Put the version in quotes, like "3.10"' }).regex(/^\d+(?:\.\d+){0,2}$/, "Write it like 3.12"),
    )
    .default({})
    .describe("The versions to run with, from those that the machine has. A proof says when it had another"),
  network: z
    .boolean()
    .default(false)
    .describe("Gives `verify` and `fixers` the network, and with them the model's patch"),
  prefetch: z
    .boolean()
    .default(false)
    .describe("Runs `verify` once with the network and no patch, and keeps what it downloads for the runs without"),
  setup: Steps.default([]).describe("Installs what the check needs. These steps have the network"),
  services: z.array(Service).default([]).describe("Servers that run beside `verify`, on the sandbox's own loopback"),
  dependencies: z
    .boolean()
    .default(false)
    .describe("Lets a patch edit the dependency entries of manifests below `cwd`"),
  lock: Steps.default([]).describe(
    "Writes the lock file after such an edit, where `setup` does not. It has the network",
  ),
  fixers: Steps.default([]).describe("Steps that mend files with no model"),
  verify: Steps.min(1).describe("The check"),
  paths: Texts.min(1).describe("Globs of the files that a patch may change"),
});
export type RecipeEntry = z.infer<typeof RecipeEntry>;

const Triggers = z.strictObject({
  schedule: z.strictObject({ cron: z.string(), timezone: z.string().optional() }).optional(),
  alert: z.record(z.string(), Globs).optional().describe("Globs for each label; all labels must match"),
  workflow_failure: z
    .strictObject({
      workflows: Globs.prefault("**"),
      branches: Globs.optional().describe("Branches whose failures get issues, as the default branch's do"),
      assign_owners: z.boolean().optional().describe("Assigns a cause's new issue to the file's owners in CODEOWNERS"),
      status: z
        .boolean()
        .optional()
        .describe("Sets the commit status agent-reach/WORKFLOW, which a branch can require"),
    })
    .optional(),
  comment: z.boolean().default(false).describe("Lets /agent reach this playbook"),
});

const Window = z.strictObject({
  cron: z.string().describe("When the window opens"),
  timezone: z.string().optional(),
  duration: Duration,
});

const Ping = z
  .strictObject({
    every: Duration.optional().describe("The time from one success to the next"),
    cron: z.string().optional().describe("When the job runs, in place of `every`"),
    timezone: z.string().optional().describe("Of `cron`. Default: the server's"),
    grace: Duration.prefault("1h").describe("How late it may be, and how long it may run after /start"),
    severity: Severity.default("warning").describe("Of its failure or its silence"),
  })
  .refine(({ every, cron }) => (every === undefined) !== (cron === undefined), "Give either every, like 24h, or cron");
export type Ping = z.infer<typeof Ping>;

const Incidents = z.strictObject({
  open_after: z.int().min(1).max(100).default(1).describe("Failing patrols in a row before an incident opens"),
  close_after: z.int().min(1).max(100).default(1).describe("Healthy patrols in a row before it closes"),
  stale_after: Duration.prefault("24h").describe("How long an alert may go unheard of before it is marked stale"),
  repeat_after: Duration.prefault("1h").describe(
    "How often a critical incident is repeated until someone acknowledges it",
  ),
  maintenance: z.array(Window).default([]).describe("Times when nobody is told and no model is asked"),
});

const Limits = z.strictObject({
  turns: z.int().min(1).max(100).default(8).describe("Model calls in one investigation. A fix has 40"),
  tokens: z.int().positive().default(40_000).describe("Tokens in one investigation. A fix has 500,000"),
  reply_tokens: z.int().positive().default(4000).describe("Tokens in one reply, reasoning included. A fix has 16,000"),
  time: Duration.prefault("3m").describe("Length of one investigation. A round of a fix has 15m"),
  daily_tokens: z.int().positive().optional().describe("For each day in UTC, in the runner"),
  parallel_commands: z.int().min(1).max(100).default(20).describe("Commands at once"),
  gathered_alerts: z.int().min(1).max(50).default(5).describe("Alerts of one incident that `gather` runs for"),
  requests_per_minute: z.int().positive().default(300).describe("Model requests"),
});
export type Limits = z.infer<typeof Limits>;

/** A playbook as it is written. */
export const PlaybookFile = z.strictObject({
  version: z.literal(1).default(1).describe("Of this format"),
  name: z.string().optional().describe("Default: the file's name"),
  extends: z.string().optional().describe("A built-in playbook or a file. Keys here add to its own, or replace them"),
  targets: Targets,
  depends_on: DependsOn.default([]),
  description: z.string().default("").describe("What it is for. `ask` picks a playbook by this"),
  on: Triggers.prefault({}).describe("What starts it"),
  use: z
    .array(z.union([z.string(), z.record(z.string(), z.record(z.string(), z.unknown()))]))
    .default([])
    .describe("Toolsets: a built-in name, a path, or a name with its settings"),
  experts: Texts.default([]).describe("Playbooks that this one may hand a question to"),
  consult: Texts.default([]).describe(
    "Playbooks whose checks, `gather` and rules are used for an alert that they concern",
  ),
  runbook: z
    .string()
    .optional()
    .describe("A Markdown file beside the playbook, for the model and each incident's page"),
  language: z.string().optional().describe("Of the model's explanation"),
  instructions: z.string().default("").describe("What the model should know"),
  commands: z.record(Name, CommandEntry).default({}).describe("Read-only commands. Each is a tool of the model's"),
  mcp: z.record(Name, McpServer).default({}).describe("MCP servers whose tools are used as commands"),
  checks: z.record(z.string(), Check).default({}).describe("What a patrol judges"),
  gather: z.record(z.string(), Gathering).default({}).describe("Like checks, but evidence only"),
  pings: z.record(Name, Ping).default({}).describe("Jobs that must be heard from, at the server's /ping/NAME"),
  ci_health: z
    .strictObject({
      repo: z.string().optional().describe("owner/name. Default: the repository that the playbook reports to"),
      days: z.int().min(1).max(90).default(7),
    })
    .optional()
    .describe("Reports on a repository's workflow runs"),
  group_by: Texts.optional().describe("The alert labels that make one incident"),
  matchers: z.record(z.string(), Matcher).default({}).describe("How to read the failures of a tool of your own"),
  known: z.array(Known).default([]).describe("Rules that explain a failure with no model call"),
  actions: z.record(Name, ActionEntry).default({}).describe("Commands that write. The model may only propose one"),
  approvers: z
    .array(Approver)
    .default([])
    .describe("People who may approve its actions with no GitHub, on an incident's page or with `approve`"),
  fix: z.record(Name, RecipeEntry).default({}).describe("Recipes for proven fixes"),
  standing: z
    .strictObject({
      rerun: Globs.default([]),
      unproven_drafts: z
        .boolean()
        .default(false)
        .describe("Lets a patch that is not proven become a draft with a token whose pushes start CI with no approval"),
    })
    .prefault({})
    .describe("`rerun` lists the workflows whose flaky and infrastructure failures are rerun once with no label"),
  notify: z.array(NotifyEntry).default([]).describe("Where reports go"),
  incidents: Incidents.prefault({}),
  heartbeat: z
    .string()
    .optional()
    .describe("An address that is fetched while checks run and critical messages get through"),
  runs_on: Name.optional().describe("The pool of machines that may run it, when several share a database"),
  report: z
    .enum(["changes", "always"])
    .default("changes")
    .describe("`always` publishes every patrol, not only changes"),
  sandbox: z
    .enum(["preferred", "required"])
    .default("preferred")
    .describe("`required` refuses to run a command without one"),
  public_output: z
    .boolean()
    .default(false)
    .describe("Lets the output of commands that see the host or the network reach a public repository"),
  limits: Limits.prefault({}),
  tests: z
    .record(z.string(), TestEntry)
    .default({})
    .describe("Samples that `agent-reach test` rehearses. Not inherited"),
});
export type PlaybookFile = z.infer<typeof PlaybookFile>;

const Setting = z.strictObject({
  description: z.string().optional(),
  required: z.boolean().default(false),
  default: z.union([Value, z.array(Value)]).optional(),
  narrows: z.string().optional().describe("Slots of this name take only the values given"),
  removes: Texts.default([]).describe("Commands that are left out when it is given"),
});
export type Setting = z.infer<typeof Setting>;

/** A toolset as it is written. Its commands are checked once `${{ settings.NAME }}` has been filled in. */
export const ToolsetFile = z.strictObject({
  version: z.literal(1).default(1),
  name: Name.optional().describe("The prefix of its commands. Default: the file's name"),
  description: z.string().default(""),
  settings: z.record(Name, Setting).default({}),
  commands: z.record(Name, CommandEntry),
});
