import { posix } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import type { Recipe } from "../../../playbook/playbook.ts";
import type { Checkout } from "./checkout.ts";

/** Why a job has no recipe. Its message follows "it". */
export class Obstacle extends Error {}

/** What an action leaves for the steps after it. */
export interface Effect {
  toolchains?: Recipe["toolchains"];
  env?: Record<string, string>;
  /** Installs what the action would have. */
  script?: string;
  folder?: string;
}

type Inputs = Record<string, string | undefined>;
type Translation = (inputs: Inputs, checkout: Checkout, ref: string) => Effect;

/** They keep, send or report files, and neither prepare nor make a check. */
const NO_EFFECT =
  /^(?:actions\/(?:cache(?:\/\w+)?|upload-artifact)|swatinem\/rust-cache|codecov\/[\w-]+|coverallsapp\/github-action|step-security\/harden-runner|gradle\/actions\/setup-gradle|gradle\/(?:actions\/wrapper-validation|wrapper-validation-action))$/;

const ACTIONS: Record<string, Translation> = {
  "actions/checkout"(inputs) {
    const { "fetch-depth": depth = "1", ref = "" } = inputs;
    const extra = ["repository", "path", "submodules", "lfs", "fetch-tags"].find((name) => isSet(inputs[name]));
    if (extra || ref || depth !== "1")
      throw new Obstacle(`checks out with \`${extra ?? (ref ? "ref" : "fetch-depth")}\``);
    return {};
  },
  "actions/setup-node": (inputs, checkout) => toolchain("node", inputs, checkout),
  "actions/setup-python": (inputs, checkout) => toolchain("python", inputs, checkout, ".python-version"),
  "actions/setup-go": (inputs, checkout) => toolchain("go", inputs, checkout),
  "actions/setup-java": (inputs, checkout) => toolchain("java", inputs, checkout),
  "actions/setup-dotnet": (inputs, checkout) => toolchain("dotnet", inputs, checkout),
  "ruby/setup-ruby"(inputs, checkout) {
    const ruby = toolchain("ruby", inputs, checkout, ".ruby-version");
    if (!isSet(inputs["bundler-cache"])) return ruby;
    return {
      ...ruby,
      env: { BUNDLE_PATH: "vendor/bundle" },
      script: "bundle install",
      folder: inputs["working-directory"],
    };
  },
  "dtolnay/rust-toolchain"({ toolchain: named, target, targets }, _, ref) {
    if ((named ?? ref) !== "stable" || target || targets)
      throw new Obstacle(`installs Rust ${named ?? ref}, and the sandbox has only the machine's`);
    return {};
  },
  "astral-sh/setup-uv"({ version = "", "python-version": python, "activate-environment": activates }) {
    if (isSet(activates)) throw new Obstacle("has setup-uv activate an environment");
    const pin = /^\d+\.\d+\.\d+$/.test(version) ? `==${version}` : "";
    return { script: `pip install uv${pin}`, ...(python && { env: { UV_PYTHON: python } }) };
  },
  "pnpm/action-setup"({ version, run_install: installs, package_json_file: manifest = "package.json" }, checkout) {
    if (isSet(installs) && installs !== "true")
      throw new Obstacle("has pnpm/action-setup install with settings of its own");
    const declared = Manifest.parse(parse(checkout.text(manifest))).packageManager?.match(/^pnpm@([^+]+)/)?.[1];
    return {
      script: `npm install --global ${pinned("pnpm", version ?? declared)}${installs === "true" ? "\npnpm install" : ""}`,
    };
  },
  "oven-sh/setup-bun": ({ "bun-version": version }) => ({ script: `npm install --global ${pinned("bun", version)}` }),
};

const Manifest = z
  .object({ packageManager: z.string().optional(), engines: z.object({ node: z.string().optional() }).optional() })
  .catch({});

/** Throws an Obstacle for any action whose work we cannot do the same. */
export function effectOf(uses: string, inputs: () => Inputs, checkout: Checkout): Effect {
  const [name = "", ref = ""] = uses.toLowerCase().split("@");
  const translate = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!translate) throw new Obstacle(`uses the action ${uses.split("@")[0]}`);
  return translate(inputs(), checkout, ref);
}

export function hasNoEffect(uses: string): boolean {
  return NO_EFFECT.test(uses.toLowerCase().split("@")[0] ?? "");
}

function toolchain(name: keyof Recipe["toolchains"], inputs: Inputs, checkout: Checkout, usualFile?: string): Effect {
  const file = inputs[`${name}-version-file`] || usualFile;
  const given = (
    inputs[`${name}-version`] || (file ? versionIn(checkout.text(posix.normalize(file)), file, name) : "")
  ).trim();
  // These mean whatever is current, or any of a range, and name no version.
  if (/^(?:$|lts\/\*|latest|stable|current|node$|ruby$|[>^~*])/.test(given)) return {};
  const version = /^(?:v|ruby-)?(\d+(?:\.\d+){0,2})(?:\.[x*])*$/.exec(given)?.[1];
  if (!version) throw new Obstacle(`sets up ${name} ${given.replace(/\s+/g, " and ")}`);
  return { toolchains: { [name]: version } };
}

function versionIn(text: string, file: string, name: string): string {
  if (file.endsWith("package.json")) return Manifest.parse(parse(text)).engines?.node ?? "";
  if (file.endsWith(".toml")) return /^requires-python\s*=\s*["']=*([^"']+)/m.exec(text)?.[1] ?? "";
  const isTable = /(?:go\.mod|go\.work|\.tool-versions)$/.test(file);
  const line = isTable ? new RegExp(`^${name}(?:js|lang)? +(\\S+)`, "m") : /^([^#\s]\S*)/m;
  return line.exec(text)?.[1] ?? "";
}

function pinned(name: string, version = ""): string {
  return /^[\w.-]+$/.test(version) ? `${name}@${version}` : name;
}

function isSet(input: string | undefined): boolean {
  return input !== undefined && input !== "" && input !== "false";
}
