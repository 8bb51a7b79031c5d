# Usage: awk -f complete.awk <grammar> <names> <word>... <word under the cursor>
# Prints what could stand under the cursor as "value<Tab>description" lines, and leaves the matching to the shell.
# Exits 3 where a file name could. The bundler writes the grammar and the daemon writes the names; see
# src/cli/commands/completion.ts and src/features/completions/names.ts for their rows.

BEGIN {
  load(ARGV[1])
  last = ARGC - 1
  current = ARGV[last]
  for (i = 3; i < last; i++) follow(ARGV[i])

  if (command in has_rest && past_dashes) exit 3
  if (awaited != "") exit values(awaited)
  if (current ~ /^-/ && !past_dashes) {
    equals = index(current, "=")
    if (!equals) exit list("flag " command)
    lead = substr(current, 1, equals)
    current = substr(current, equals + 1)
    exit values(takes[command, substr(lead, 1, equals - 1)])
  }
  if (("word " command) in size) exit list("word " command)
  if ((command, position + 1) in takes) exit values(takes[command, position + 1])
  exit values(takes[command, "more"])
}

function load(file,    line, cell, n) {
  while ((getline line < file) > 0) {
    split(line, cell, "\t")
    if (cell[1] == "takes") takes[cell[2], cell[3]] = cell[4]
    else if (cell[1] == "rest") has_rest[cell[2]] = 1
    else if (cell[1] == "directory") directory[cell[2]] = cell[3]
    else {
      n = ++size[cell[1]]
      value[cell[1], n] = cell[2]
      description[cell[1], n] = cell[3]
    }
  }
  close(file)
}

# Takes in one finished word.
function follow(word) {
  if (awaited != "") {
    if (awaited == "project") project = word
    awaited = ""
  } else if (word == "--" && !past_dashes) past_dashes = 1
  else if (word ~ /^-./ && !past_dashes) {
    if (word ~ /^--project=/) project = substr(word, 11)
    if ((command, word) in takes) awaited = takes[command, word]
  } else if (("word " command) in size) command = command "/" word
  else position++
}

function values(kind) {
  if (kind == "path") return 3
  if (kind == "") return 0
  load(ARGV[2])
  if (kind == "branch") return branches()
  list(kind)
  if (!matches) list("spare " kind)
  # A project may also be given by its path.
  return kind == "project" && current ~ /^[.~\/]/ ? 3 : 0
}

function list(kind,    n) {
  for (n = 1; n <= size[kind]; n++) offer(value[kind, n], description[kind, n])
  return 0
}

function offer(word, text) {
  if (substr(word, 1, length(current)) == current "") matches++
  print lead word (text == "" ? "" : "\t" text)
}

function branches(    where, git, line) {
  where = project in directory ? directory[project] : project
  if (where ~ /^~(\/|$)/) where = ENVIRON["HOME"] substr(where, 2)
  git = "exec git -C " quoted(where) " for-each-ref --format='%(refname:lstrip=2)' refs/heads refs/remotes 2>/dev/null"
  while ((git | getline line) > 0) if (line !~ /\/HEAD$/) offer(line, "")
  close(git)
  return 0
}

function quoted(text,    part, count, n, result) {
  count = split(text, part, "'")
  result = part[1]
  for (n = 2; n <= count; n++) result = result "'\\''" part[n]
  return "'" result "'"
}
