#!/bin/sh
# Usage: after-tool.sh MARKS COMMAND...
# The hook that follows each tool call. It ends here if the hub has marked this conversation all clear (all-clear.ts).
# In any doubt it hands its input to COMMAND, which asks the hub.

marks=$1
shift
input=$(command -p cat 2>/dev/null) || exec "$@"

is_all_clear() {
  # Only what stands before the first inner object is the client's own. A tool's arguments may hold any field.
  top=${input#\{}
  top=${top%%\{*}
  case $top in *'"session_id"'*) ;; *) return 1 ;; esac
  id=${top#*'"session_id"'}
  id=${id#*\"}
  id=${id%%\"*}
  case $id in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac

  mark=$marks-$id
  { read -r hub offset && read -r transcript && read -r compaction; } <"$mark" || return 1
  kill -0 "$hub" || return 1
  [ -z "$compaction" ] || ! command -p tail -c "+$offset" "$transcript" | command -p grep -qF "$compaction"
}

if is_all_clear 2>/dev/null; then
  umask 077
  true 2>/dev/null >"$mark.seen"
  exit 0
fi

exec "$@" <<INPUT
$input
INPUT
