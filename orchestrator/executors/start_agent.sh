# Read by `sh` on the remote host, after a line that sets $python. The braces make it read all of this first,
# which leaves stdin to the agent.
{
  settings="${XDG_CONFIG_HOME:-$HOME/.config}/npu-orchestrator/remote.sh"
  if [ -f "$settings" ]; then
    # In bash, which the scripts of CANN and conda need.
    start() { exec bash -c 'ours=("$@"); set --; . "$0" </dev/null >&2; exec "${ours[@]}"' "$settings" "$@"; }
  else
    start() { exec "$@"; }
  fi
  # So that a folder named orchestrator in the home folder is not taken for the package.
  cd /

  try_python() {
    if (start "$1" -c 'import orchestrator.cli') </dev/null >/dev/null 2>&1; then
      start "$1" -m orchestrator --agent
    fi
  }
  try_command() {
    if [ -x "$1" ]; then start "$1" --agent; fi
  }

  case "$python" in
  '')
    try_command "$(start sh -c 'command -v orchestrate' 2>/dev/null)"
    try_command "$HOME/.local/bin/orchestrate"
    try_python python3
    try_command "$(bash -lc 'command -v orchestrate' </dev/null 2>/dev/null | tail -n 1)"
    ;;
  \~/*) try_python "$HOME/${python#??}" ;;
  /*) try_python "$python" ;;
  */*) try_python "$HOME/$python" ;;
  *) try_python "$python" ;;
  esac
  (start true) # Shows what the settings complain of.
  printf '\nnpu-orchestrator agent missing\n'
  exit
}
