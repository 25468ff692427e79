description: The history of the repository in the working directory. It shows no content of .env and key files.

commands:
  log:
    description: The latest commits, one a line, with date, author and subject
    when: You need to know what changed lately, in the repository or in one path
    run: git log --date=short "--format=%h %ad %an%x09%s" -n ${{ count }} ${{ revision }}^{commit} -- ${{ path }}
    params:
      count: { type: integer, min: 1, max: 200, default: 20 }
      # No colon, which would name a file's content. ^{commit} rules out a blob's hash.
      revision:
        &revision {
          type: string,
          description: "A commit, branch or tag",
          pattern: '\w[\w./~^-]*',
          max_length: 200,
          default: HEAD,
        }
      path: &path { type: path, default: . }
    example: { count: 5 }
    <<: &careful
      reads: ["${{ toolset.dir }}/support"]
      set_env:
        GIT_OPTIONAL_LOCKS: 0
        # The guard writes a path that starts with a colon as ./:…, so no value is read as pathspec magic.
        GIT_NOGLOB_PATHSPECS: 1
        GIT_NO_LAZY_FETCH: 1
        GIT_CONFIG_COUNT: 4
        # Each of these two would start a program that the repository's settings name.
        GIT_CONFIG_KEY_0: core.fsmonitor
        GIT_CONFIG_VALUE_0: "false"
        GIT_CONFIG_KEY_1: log.showSignature
        GIT_CONFIG_VALUE_1: "false"
        # Marks secret files, which diffs and searches then leave out.
        GIT_CONFIG_KEY_2: core.attributesFile
        GIT_CONFIG_VALUE_2: ${{ toolset.dir }}/support/secret-files.gitattributes
        GIT_CONFIG_KEY_3: core.quotePath
        GIT_CONFIG_VALUE_3: "false"
  show:
    description: One commit's message and diff
    when: A commit looks relevant and you need to see what it did
    run: git show --no-ext-diff --no-textconv --stat --patch ${{ revision }}^{commit} -- ${{ path }} :(exclude,attr:agent-reach-secret)
    params: { revision: *revision, path: *path }
    example: { revision: HEAD }
    <<: *careful
  diff:
    description: The diff between two commits
    when: It worked at one commit and fails at another
    run: git diff --no-ext-diff --no-textconv --stat --patch ${{ from }}^{commit} ${{ to }}^{commit} -- ${{ path }} :(exclude,attr:agent-reach-secret)
    params:
      from: { type: string, description: The older commit, pattern: '\w[\w./~^-]*', max_length: 200 }
      to: *revision
      path: *path
    example: { from: HEAD~1 }
    <<: *careful
  blame:
    description: The commit and author that last changed each of 20 lines of a file
    when: You have found a suspect line and need to know where it came from
    run: git blame --no-textconv --date=short -L ${{ line }},+20 HEAD -- ${{ path }}
    params:
      path: { type: path }
      line: { type: integer, description: The first line, min: 1, default: 1 }
    example: { path: README.md, line: 1 }
    <<: *careful
  search:
    description: Lines of tracked files that contain a text, as they were at one commit
    when: You need to search another commit or branch than the one checked out
    run: git grep -nIF --no-textconv -e ${{ text }} ${{ revision }}^{commit} -- ${{ path }} :(exclude,attr:agent-reach-secret)
    params:
      text: { type: string, description: Plain text and not a pattern, max_length: 200, allow_dash: true }
      revision: *revision
      path: *path
    example: { text: TODO }
    ok: [0, 1]
    <<: *careful
  status:
    description: The current branch, and the files with changes that are not committed
    when: You need to know the state of the checkout
    run: git status --short --branch --ignore-submodules
    example: {}
    <<: *careful
  refs:
    description: The 50 newest branches and tags, with dates
    when: You need the name of a release or a branch
    run: git for-each-ref --count=50 --sort=-creatordate "--format=%(refname:short) %(objectname:short) %(creatordate:short)"
    example: {}
    <<: *careful
