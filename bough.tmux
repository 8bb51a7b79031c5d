#!/bin/sh
# TPM's entry, and the line that `bough setup` adds. A first run installs and bundles, so tmux is not kept waiting.
{
  problem=$("$(dirname "$0")/tmux/bough" init tmux 2>&1 >/dev/null) && exit
  problem=$(printf '%s\n' "$problem" | tail -n 1 | sed 's/[#%]/&&/g')
  # At start-up no client is there yet to show it to.
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    [ "$(tmux list-clients)" ] && tmux display-message -d 0 -- "$problem" && exit
    sleep 1
  done
} </dev/null >/dev/null 2>&1 &
