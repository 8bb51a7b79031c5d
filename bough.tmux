#!/bin/sh
# TPM's entry, and the line that `bough setup` adds. A first run installs and bundles, so tmux is not kept waiting.
hook='client-attached[78]'

# Usage: tell <milliseconds, or 0 for until a key> <text>. From an option, the text is never read as a format.
tell() {
  tmux set-option -g @bough-message "$2 "
  tmux list-clients -F '#{client_name}' | while read -r client; do
    # As a command string, because tmux 3.3 rejects a client given to display-message.
    tmux run-shell -C "display-message -d $1 -t '$client' '##{@bough-message}'" && echo told
  done
}

{
  tmux set-hook -gu "$hook"
  { "$(dirname "$0")/tmux/bough" init tmux 2>&1 >/dev/null || echo failed; } | {
    last='bough could not start; run bough doctor.' was_slow=''
    while read -r line; do
      case $line in
        bough:*...) tell 5000 "$line" && was_slow=1 ;;
        failed)
          # At start-up no client is there yet, so the first to attach is told.
          tmux set-option -g @bough-message "bough: ${last#bough: } " ';' \
            set-hook -g "$hook" "set-hook -gu $hook ; display-message -d 0 '#{@bough-message}'"
          [ -z "$(tell 0 "bough: ${last#bough: }")" ] || tmux set-hook -gu "$hook"
          exit
          ;;
        ?*) last=$line ;;
      esac
    done
    [ -z "$was_slow" ] || tell 5000 'bough is ready.'
  }
} </dev/null >/dev/null 2>&1 &
