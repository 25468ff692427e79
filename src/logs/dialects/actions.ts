import type { Dialect } from "../dialect.ts";

export const actions: Dialect = {
  name: "GitHub Actions",
  marks: [
    // `gh run view --log` spells the escape character out.
    { cue: "^[[", pattern: /\^\[(?=\[)/g, replacement: "\x1b" },
    // Each step starts with a byte order mark, which Windows PowerShell reads in the console's code page.
    { cue: "╗┐", pattern: /[´∩]╗┐/g },
    { cue: "ï»¿", pattern: /ï»¿/g },
  ],
  // A hook that runs the step in a container is no step itself.
  start: /^##\[group\]Run (?!'.*\.js'$)(.+)|^Post job cleanup\./,
  exit: /^##\[error\](?:Process completed with exit code|The process .* failed with exit code|The operation was canceled|Executing the custom container implementation failed|(?:Error: )?failed to run script step)|^(?:Error: )?Process completed with exit code [1-9]/,
  stop: /^##\[error\]/,
  chatter: /^##\[(?:endgroup\]|debug\]|(?:start|end)-action )|^\[command\]|^Cleaning up orphan processes$/,
};
