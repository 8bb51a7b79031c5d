# shellcheck shell=sh
# Shared by the stubs that speak to the daemon. It expects $run and $base.
# shellcheck disable=SC2154

daemon_is_up() {
  read -r daemon 2>/dev/null <"$run/daemon.pid" && kill -0 "$daemon" 2>/dev/null || return
  # Where nothing reaps it, as in many containers, a dead daemon still takes signals.
  read -r stat 2>/dev/null <"/proc/$daemon/stat" || return 0
  [ "${stat#*) Z }" = "$stat" ]
}

# Usage: write_request <client> <pane> <word>...
write_request() {
  printf '%s\0' "${opened_in:-$PWD}" "$PATH" "${TMUX:-}" "${SHELL:-}" "${NO_COLOR:-}" "${SSH_AUTH_SOCK:-}" "$@" >"$base.request"
}

# Opened for reading too, so that it never waits for a reader.
tell_daemon() {
  echo "$$ $*" 1<>"$run/control"
}
