description: Read and search files. It refuses .git internals, .env and key files.
settings:
  within: { description: The folders that it may read. Default is the working directory., narrows: path }

commands:
  list:
    description: The entries of one folder, with sizes and dates
    when: You need to see what is there
    run: ls -lAp -- ${{ path }}
    params:
      path: &folder { type: path, default: . }
    example: { path: src }
  find:
    description: Paths of the files whose name matches a glob
    when: You know part of a file's name but not its folder
    run: find ${{ path }} ( -name .git -o -name node_modules ) -prune -o -type f -iname ${{ name }} -print
    params:
      name: { type: string, description: A glob such as *.yml, max_length: 200 }
      path: *folder
    example: { name: "*.yml" }
  search:
    description: Lines that contain a text, in a file or all files below a folder, as path:line:text
    when: You need to find where something is defined, used or logged
    run: >-
      builtin:files search ${{ text }} ${{ path }} --exclude-from="${{ toolset.dir }}/support/secret-files.txt"
      --exclude-dir=node_modules --exclude-dir=.[gG][iI][tT] --exclude-dir=.[sS][sS][hH]
      --exclude-dir=.[gG][nN][uU][pP][gG] --exclude-dir=.[aA][wW][sS]
      --exclude-dir=.[aA][zZ][uU][rR][eE] --exclude-dir=.[kK][uU][bB][eE]
      --exclude-dir=.[dD][oO][cC][kK][eE][rR]
    params:
      text: &text { type: string, description: Plain text and not a pattern, max_length: 200, allow_dash: true }
      path: *folder
    example: { text: TODO }
    ok: [0, 1]
  read:
    description: The text of one file
    when: You know the file's path
    run: cat -- ${{ path }}
    params:
      path: &file { type: path }
    example: { path: README.md }
  tail:
    description: The last lines of one file
    when: The file is a log and you need what happened last
    run: builtin:files tail ${{ lines }} ${{ path }}
    params:
      path: *file
      lines: { type: integer, min: 1, max: 2000, default: 100 }
    example: { path: app.log, lines: 50 }
  count:
    description: One number, how many lines of a file contain a text
    when: You need to know how often something happened
    message: ${{ path }} holds "${{ text }}" on ${{ value }} of its lines (limit ${{ limit }})
    run: builtin:files count ${{ text }} ${{ path }}
    params: { text: *text, path: *file }
    example: { text: ERROR, path: app.log }
    ok: [0, 1]
