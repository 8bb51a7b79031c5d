# Completions for bough, in fish.

function __bough_complete
    set -l typed (commandline --current-token --cut-at-cursor | string collect)
    set -l word (string unescape -- "$typed" | string collect)
    # Not commandline --tokenize, whose lines would split a word that holds a newline.
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    printf %s "$line" | read --local --null --list --tokenize words
    test -n "$typed"; and set --erase words[-1]
    command bough --complete $words[2..] "$word" 2>/dev/null
    test $status -eq 3; or return 0
    # A command that has no completions of its own gets file names.
    complete --do-complete "__bough_files $typed"
end

complete --command bough --erase
complete --command bough --no-files --keep-order --arguments '(__bough_complete)'
