import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { BUILT_COMMAND } from "./cli.js"
import { killAndWait } from "./processes.js"
import { repositoryWithTmux } from "./worktrees.js"

/**
 * Stands in for Claude Code. It runs the hooks of a first turn, leaves a process that ignores a hang-up, and exits with
 * the status that is typed. With the file `forgets` it resumes nothing, and with `unprompted` it has no turn.
 */
const CLIENT = `#!/bin/sh
export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=talk-$$
unset EARSHOT_TOOLS_PENDING
for word; do [ "$last" = --resume ] && CLAUDE_CODE_SESSION_ID=$word; last=$word; done
[ -e "$HOME/forgets" ] && [ $CLAUDE_CODE_SESSION_ID != talk-$$ ] && { echo "No conversation found"; exit 1; }
hook() {
  echo '{"hook_event_name":"'$1'","session_id":"'$CLAUDE_CODE_SESSION_ID'"}' | ${BUILT_COMMAND.join(" ")} hook claude
}
hook SessionStart > /dev/null
[ -e "$HOME/unprompted" ] || told=$(hook UserPromptSubmit)
(trap "" HUP TERM; exec sleep 600) &
printf '{"pid":%s,"child":%s,"args":"%s","secret":"%s","name":"%s","folder":"%s","hook":%s}\\n' \\
  $$ $! "$*" "$SECRET" "$EARSHOT_AS" "$PWD" "\${told:-null}" >> "$HOME/starts"
read status < /dev/tty
kill -9 $!
exit $status
`

/** A repository with tmux, in which `claude` is a stand-in. */
export function repositoryWithClient() {
  const machine = repositoryWithTmux()
  const { repo, bin } = machine
  writeFileSync(join(bin, "claude"), CLIENT)
  chmodSync(join(bin, "claude"), 0o755)
  const log = join(repo.env.HOME, "starts")
  const lines = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [])
  const starts = () => lines().map((line) => JSON.parse(line))

  async function untilStart(count: number) {
    await expect.poll(() => starts().length, { timeout: 60_000 }).toBe(count)
    return starts()[count - 1]
  }
  const events = async (type: string) =>
    (await repo.json("audit", "--limit", "1000")).events.filter((event) => event.type === type)

  return {
    ...machine,
    starts,
    untilStart,
    events,
    flag: (name: string) => writeFileSync(join(repo.env.HOME, name), ""),
    /** Kills the latest client, and returns the next. */
    async killAndAwaitNext() {
      const count = starts().length
      await killAndWait(starts()[count - 1].pid)
      return untilStart(count + 1)
    },
    /** Gives the agent a task from the lead, which it claims. */
    async giveTask(name: string) {
      const { id } = await repo.as("ralph").json("task", "add", "Count the beans", "--owner", name)
      await repo.as(name).json("task", "claim", id)
    },
    /** Waits until the decider has been told, and returns what status says. */
    async reportedStall(name: string) {
      const isReported = async () => (await events("stall.reported")).some(({ data }) => data.member === name)
      await expect.poll(isReported, { timeout: 60_000, interval: 500 }).toBe(true)
      return (await repo.json("status")).members.find((one) => one.name === name).stall
    },
  }
}
