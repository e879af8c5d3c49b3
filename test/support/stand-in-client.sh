#!/bin/sh
# Stands in for Claude Code: it opens a session, and has a turn whenever it is woken. $EARSHOT is the command.
#
# Files in its home change what it does for the member NAME. With asks-NAME it first asks a question, with fails-NAME it
# ends at once, and with thinks-NAME its turns never end. $START_TAKES is how many seconds it needs to start.
export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=talk-$$
for word; do [ "$last" = --resume ] && CLAUDE_CODE_SESSION_ID=$word; last=$word; done
has() { [ -e "$HOME/$1-$EARSHOT_AS" ]; }
hook() {
  echo '{"hook_event_name":"'$1'","session_id":"'$CLAUDE_CODE_SESSION_ID'"}' | $EARSHOT hook claude $2
}

printf '{"name":"%s","pid":%s,"args":"%s","folder":"%s"}\n' "$EARSHOT_AS" $$ "$*" "$PWD" >> "$HOME/starts"
has fails && { echo "error: unknown option $1"; exit 2; }
has asks && { echo "Yes, I trust this folder"; read answer; printf '\033[2J\033[3J'; }
sleep "${START_TAKES:-0}"

while hook SessionStart --listen 2> /dev/null; [ $? = 2 ]; do
  printf '{"name":"%s","hook":%s}\n' "$EARSHOT_AS" "$(hook UserPromptSubmit)" >> "$HOME/turns"
  has thinks && break
  hook Stop > /dev/null
done
sleep 600
