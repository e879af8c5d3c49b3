import "./facts.css"
import type { MemberBrief, MemberCard } from "../../../src/contract/page-team.js"
import { shortCount } from "../../../src/contract/wording/usage.js"
import { oneLine } from "../../../src/core/text.js"
import { useMember } from "../../api/overview.js"
import { Icon } from "../../components/icon.js"
import { ClockTime, RelativeTime } from "../../components/time.js"
import { shownState } from "./member-state.js"

const TASK_PREFIXES: Record<string, string> = { checking: "Being checked: ", blocked: "Blocked: ", open: "Next: " }

export function CurrentTask({ agent: { task, taskCount } }: { agent: MemberCard }) {
  if (!task) return <span className="current-task muted">No task in hand</span>
  return (
    <span className="current-task">
      <span className="task-number">{task.id}</span>{" "}
      <span className="truncate">
        <span className={task.state === "blocked" ? "amber" : "muted"}>{TASK_PREFIXES[task.state]}</span>
        {oneLine(task.title)}
      </span>{" "}
      {taskCount > 1 && <span className="meta">+{taskCount - 1} more</span>}
    </span>
  )
}

/** Its branch, its last activity and its tokens, on one line. What isn't known is left out. */
export function FactLine({ agent }: { agent: MemberCard }) {
  const { branch, lastSeen, tokens } = agent
  return (
    <span className="fact-line">
      {branch && (
        <span className="branch" title={`On the branch ${oneLine(branch)}`}>
          <Icon name="commit" />
          <span className="truncate">{oneLine(branch)}</span>
        </span>
      )}
      <span>
        {lastSeen ? (
          <>
            Seen <RelativeTime at={lastSeen} />
          </>
        ) : (
          "Not seen yet"
        )}
      </span>
      {tokens && <span>{describeTokens(tokens)} tokens</span>}
    </span>
  )
}

export function describeTokens({ count, isPartial }: NonNullable<MemberCard["tokens"]>): string {
  return `${shortCount(count)}${isPartial ? "+" : ""}`
}

/** When a resting agent is back, and who takes its new work meanwhile. */
export function RestNote({ agent: { rest, buffer } }: { agent: MemberCard }) {
  const cover = describeCover(useMember(buffer ?? ""))
  if (!rest?.until) return <span>Resting · {cover}</span>
  return (
    <span>
      Back around <ClockTime at={rest.until} /> · {cover}
    </span>
  )
}

function describeCover(buffer: MemberBrief | undefined): string {
  if (!buffer) return "nobody stands in"
  const state = shownState(buffer)
  const gap = buffer.rest ? "resting too" : buffer.stall ? "stalled" : ["paused", "offline"].includes(state) && state
  return gap ? `no cover, since ${buffer.name} is ${gap}` : `${buffer.name} stands in`
}
