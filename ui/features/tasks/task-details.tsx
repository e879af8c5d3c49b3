import { describeUsage, totalUsage } from "../../../src/contract/wording/usage.js"
import { SECOND } from "../../../src/core/duration.js"
import { listed, oneLine } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { PriorityBadge } from "../../components/badge.js"
import { Detail, Section } from "../../components/section.js"
import { RelativeTime } from "../../components/time.js"
import { capitalize, humanize } from "../../lib/format.js"
import { TaskStateBadge } from "./task-state.js"

// Tokens are counted without an event, and asking for them has the hub read the clients' records.
const USAGE_INTERVAL = 15 * SECOND

export function TaskDetails({ task }: { task: Task }) {
  const { owner, priority, complexity, intent, waitingFor, finishedAt } = task
  return (
    <dl className="task-details details-list">
      <Detail name="State">
        <TaskStateBadge task={task} />
        {!finishedAt && <PriorityBadge priority={priority} />}
        {waitingFor.length > 0 && <span className="small muted">Waits for {listed(waitingFor, "and", 4)}</span>}
        {finishedAt && <RelativeTime className="small muted" at={finishedAt} />}
      </Detail>
      <Detail name="Owner">{owner ? <MemberLabel name={owner} /> : "None"}</Detail>
      <Detail name="Work">
        {humanize(priority)} priority, {complexity} complexity{intent && `, intent ${oneLine(intent)}`}
      </Detail>
      <Detail name="Added">
        <span>
          by {task.creator}, <RelativeTime at={task.createdAt} />
        </span>
      </Detail>
    </dl>
  )
}

export function TaskTokens({ id }: { id: string }) {
  const options = { meta: { isLive: false }, refetchInterval: USAGE_INTERVAL }
  const { members = [] } = useHubQuery("taskUsage", { id }, options).data ?? {}
  if (members.length === 0) return null
  const total = totalUsage(members)
  return (
    <Section title="Tokens">
      <p className="small">{total.input === null ? "None were reported." : capitalize(describeUsage(total))}</p>
      {members.length > 1 &&
        members.map((usage) => (
          <p key={usage.name} className="meta">
            {usage.name}: {describeUsage(usage)}
          </p>
        ))}
    </Section>
  )
}
