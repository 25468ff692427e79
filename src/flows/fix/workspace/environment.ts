import { delimiter, join } from "node:path";
import { absolutePath, homeOf } from "../../../core/places.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { Recipe } from "../../../playbook/playbook.ts";
import { searchPath } from "../../../tools/programs.ts";
import { findToolchains } from "./toolchains.ts";

const BASICS = /^(?:PATH|LANG|LC_ALL|TZ|LD_LIBRARY_PATH|PYENV_VERSION|RUSTUP_TOOLCHAIN)$/;
const TOOLCHAINS = /^(?:GOROOT|JAVA_HOME|DOTNET_ROOT|RUSTUP_HOME)$/;
const MIRRORS = /^(?:(?:https?|no)_proxy|npm_config_registry|PIP_INDEX_URL|UV_DEFAULT_INDEX|GOPROXY)$/i;
const CERTIFICATES =
  /^(?:SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|(?:REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO)$/;

/** With no network, these tools would retry for minutes before they used what was fetched. */
const OFFLINE = {
  UV_OFFLINE: "1",
  PIP_NO_INDEX: "1",
  CARGO_NET_OFFLINE: "true",
  npm_config_offline: "true",
  pnpm_config_offline: "true",
};

/** The variables that a recipe's step gets, and the paths that they name. */
export function stepEnvironment(
  context: RunContext,
  recipe: Recipe,
  { network, home }: { network: boolean; home: string },
) {
  // Rustup looks for its toolchains in the home, and a step's home starts empty.
  const ours = { RUSTUP_HOME: join(homeOf(context.env), ".rustup"), ...context.env };
  const { homes, variables } = findToolchains(recipe, context.env);
  const paths = { ...pick(ours, TOOLCHAINS), ...variables, ...(network && pick(ours, CERTIFICATES)) };
  const given = Object.fromEntries(Object.entries(recipe.env).map(([name, value]) => [name, String(value)]));
  const env = {
    ...pick(ours, BASICS),
    ...paths,
    PATH: [...homes.map((folder) => join(folder, "bin")), ...searchPath(context.env)].join(delimiter),
    // The system's folders are read-only, so `npm install --global` needs another.
    npm_config_prefix: join(home, ".local"),
    ...(network && networkSettings(context.env)),
    ...(!network && OFFLINE),
    ...(recipe.prefetch && downloadsIn(home)),
    CI: "true",
    NO_COLOR: "1",
    // Go names the tests that pass, and so lets them be counted, only when it is verbose.
    GOFLAGS: "-test.v=true",
    ...given,
  };
  return {
    env,
    reads: [...homes, ...Object.values(paths), ...recipe.reads.map((path) => absolutePath(path, context))],
  };
}

/** Only the home is kept from a prefetch, and these tools would put their downloads elsewhere. */
function downloadsIn(home: string) {
  return {
    TOX_WORK_DIR: join(home, ".tox"),
    PIP_FIND_LINKS: home,
    MAVEN_OPTS: `-Duser.home=${home}`,
    GRADLE_USER_HOME: join(home, ".gradle"),
    // Older versions of pnpm read the first, and newer ones the second.
    npm_config_store_dir: join(home, ".pnpm-store"),
    pnpm_config_store_dir: join(home, ".pnpm-store"),
  };
}

/** Proxies, mirrors and certificates. An address that holds a password is left out. */
export function networkSettings(env: NodeJS.ProcessEnv): Record<string, string> {
  const mirrors = Object.entries(pick(env, MIRRORS)).filter(([, address]) => !/[@?]/.test(address));
  return { ...Object.fromEntries(mirrors), ...pick(env, CERTIFICATES) };
}

function pick(env: NodeJS.ProcessEnv, names: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && names.test(name) ? [[name, value]] : [])),
  );
}
