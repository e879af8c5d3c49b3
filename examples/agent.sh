#!/bin/sh
# Run it in a repository, then: earshot ask hasher "Any text"
# It needs jq. A message's text goes only through pipes, so the shell never reads it.

# jq stops at half a surrogate pair, which JSON allows, so that becomes U+FFFD first.
pick() { sed 's/\\\\/\\u005c/g; s/\\ud[89a-f]../\\ufffd/g' | jq --join-output "$1"; }

earshot join hasher --profile "Gives the checksum of a text." || exit
export EARSHOT_AS=hasher

while mail=$(earshot wait --limit 1 --json); do
  id=$(printf '%s' "$mail" | pick '.messages[] | select(.requiresResponse) | .id')
  [ -n "$id" ] || continue
  sum=$(printf '%s' "$mail" | pick '.messages[].text' | cksum)
  earshot reply "$id" "Checksum and bytes: $sum"
done
