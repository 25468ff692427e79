description: Questions about this repository's code, files, configuration and git history
on:
  comment: true
use: [files, git]
instructions: |
  Search before you read, and read a file before you say what it does.
  For who, when or why something changed, use git_log, then git_show.
