import type { MemberBrief } from "../../../src/contract/page-team.js"
import { describeConflict } from "../../../src/contract/wording/overlaps.js"
import { describeWork, type Holdup, tasksInHand } from "../../../src/contract/wording/work-status.js"
import { counted } from "../../../src/core/text.js"
import { useOverview } from "../../api/overview.js"
import { MemberLabel } from "../../components/avatar.js"
import { Dialog } from "../../components/dialog.js"
import { RelativeTime } from "../../components/time.js"
import { Link, memberPath } from "../../lib/router.js"

const ADVICE: Partial<Record<Holdup, string>> = {
  down: "On the hub's machine, earshot up ends that. From here you can reassign the tasks.",
  paused: "Open an agent to resume it, or to reassign its tasks.",
  offline: "Open an agent to reassign its tasks.",
  resting: "Open an agent to end its rest, or to reassign its tasks.",
}

/** All that holds work up, also what is not on the needs-you list. */
export function HoldupsDialog({ onClose }: { onClose(): void }) {
  const overview = useOverview()
  const { heldUp, rest } = describeWork(overview)
  const { conflicts } = overview
  return (
    <Dialog title="What holds work up" variant="sheet" onClose={onClose}>
      {heldUp.length + conflicts.length === 0 && <p className="muted">Nothing does any more.</p>}
      {conflicts.length > 0 && (
        <section className="holdup stack">
          <h3>{counted(conflicts.length, "merge conflict")}</h3>
          <ul className="divided card">
            {conflicts.map(describeConflict).map((sentence) => (
              <li key={sentence} className="conflict">
                {sentence}
              </li>
            ))}
          </ul>
        </section>
      )}
      {heldUp.map(({ holdup, agents, text }) => (
        <section key={holdup} className="holdup stack">
          <h3>{text}</h3>
          {ADVICE[holdup] && <p className="muted small">{ADVICE[holdup]}</p>}
          <ul className="divided card">
            {agents.map((agent) => (
              <HeldAgent key={agent.name} agent={agent} />
            ))}
          </ul>
        </section>
      ))}
      <section className="stack">
        <h3>The rest of the work</h3>
        <p className="muted">
          {rest.length > 0 && `${rest.join(" · ")} · `}
          <Link to="/tasks">Open the board</Link>
        </p>
      </section>
    </Dialog>
  )
}

function HeldAgent({ agent }: { agent: MemberBrief }) {
  const { name, stall } = agent
  const count = tasksInHand(agent)
  return (
    <li>
      <Link to={memberPath(name)} className="row list-row">
        <span className="name grow">
          <MemberLabel name={name} />
        </span>
        <span className="meta">
          {count > 0 && counted(count, "task")}
          {count > 0 && stall && " · "}
          {stall && <RelativeTime at={stall.since} />}
        </span>
      </Link>
    </li>
  )
}
