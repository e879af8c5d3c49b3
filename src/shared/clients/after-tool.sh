#!/bin/sh
# Usage: after-tool.sh MARKER_PREFIX COMMAND...
# The hook that follows each tool call. It exits at once if the hub has left a no-mail marker for this conversation
# (hub/sessions/no-mail-markers.ts). In any doubt it passes its input to COMMAND, which asks the hub.

prefix=$1
shift
input=$(command -p cat 2>/dev/null) || exec "$@"

has_no_mail() {
  # Search only up to the first nested object, since a tool's arguments may have a session_id of their own.
  top=${input#\{}
  top=${top%%\{*}
  case $top in *'"session_id"'*) ;; *) return 1 ;; esac
  id=${top#*'"session_id"'}
  id=${id#*\"}
  id=${id%%\"*}
  case $id in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac

  marker=$prefix-$id
  { read -r hub offset && read -r transcript && read -r compaction; } <"$marker" || return 1
  kill -0 "$hub" || return 1
  [ -z "$compaction" ] || ! command -p tail -c "+$offset" "$transcript" | command -p grep -qF "$compaction"
}

if has_no_mail 2>/dev/null; then
  umask 077
  true 2>/dev/null >"$marker.seen"
  # With no transcript, only this log shows what the agent is doing (hub/team/hooked-calls.ts).
  [ -f "$transcript" ] || printf '%.2000s\036' "$input" 2>/dev/null >>"$marker.calls"
  exit 0
fi

exec "$@" <<INPUT
$input
INPUT
