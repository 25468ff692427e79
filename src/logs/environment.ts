import type { Line } from "../core/evidence/source.ts";

/** How runners, set-up actions and tools announce themselves. */
const VERSIONS: Record<string, RegExp> = {
  runner: /^Current runner version: '([\d.]+)'|^Running with gitlab-runner ([\d.]+)/,
  node: /^node: v([\d.]+)|^Now using node v([\d.]+)|^Found in cache @ .*[\\/]node[\\/]([\d.]+)|^Node\.js v([\d.]+)$/,
  npm: /^npm: ([\d.]+)/,
  yarn: /^yarn(?::| install| run) v?([\d.]+)/,
  python: /^Successfully set ?up \w+ \(([\w.]+)|^platform \w+ -- Python ([\w.]+)|^Python (\d[\w.]+)$/,
  pytest: /^platform \w+ -- Python .*?pytest-([\d.]+)/,
  go: /^go version go([\w.]+)/,
  rust: /^rustc (\d[\w.-]+) \(/,
  java: /^Java version: ([\w.]+)|^(?:openjdk|java) version "([\w.]+)|^Resolved Java ([\w.+-]+)/,
  maven: /^Apache Maven ([\d.]+)/,
  gradle: /^Welcome to Gradle ([\d.]+)|^Downloading \S+\/gradle-([\d.]+)-/,
  ruby: /^ruby (\d[\w.]+) \(/,
  php: /^PHP (\d[\d.]{1,20}).{0,80} \(cli\)/,
  terraform: /^Terraform v([\d.]+)/,
  git: /^git version ([\d.]+\d)/,
};
const ANY_VERSION = new RegExp(
  Object.values(VERSIONS)
    .map(({ source }) => source)
    .join("|"),
);

/** A tag such as `v4` moves, so the commit is the version. */
const ACTION = /^Download action repository '([\w./-]+@[\w./-]+)' \(SHA:([0-9a-f]{7})/;

/** The runner's image and the versions of tools and actions. The first mention of each counts. */
export function environmentOf(lines: Line[]): Record<string, string> {
  const found: Record<string, string> = {};
  for (const [index, { text }] of lines.entries()) {
    const image = /^(?:Image|Environment): ([\w.-]+)$/.exec(text)?.[1];
    const release = image && /^Version: ([\w.]+)$/.exec(lines[index + 1]?.text ?? "")?.[1];
    if (release) found.image ??= `${image} ${release}`;
    const [, action, commit] = ACTION.exec(text) ?? [];
    if (action && commit) found[action] ??= commit;
    if (!ANY_VERSION.test(text)) continue;
    for (const [tool, pattern] of Object.entries(VERSIONS)) {
      const version = pattern.exec(text)?.slice(1).find(Boolean);
      if (version) found[tool] ??= version;
    }
  }
  return found;
}
