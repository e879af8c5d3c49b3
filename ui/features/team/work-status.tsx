import "./work-status.css"
import { useState } from "react"
import { describeWork, type WorkStatus as Status } from "../../../src/contract/wording/work-status.js"
import { connectionStore } from "../../api/client.js"
import { useOverview } from "../../api/overview.js"
import type { Tone } from "../../components/badge.js"
import { IconButton } from "../../components/button.js"
import { Icon, type IconName } from "../../components/icon.js"
import { useStore } from "../../lib/store.js"
import { HoldupsDialog } from "./holdups-dialog.js"

const LOOKS: Record<Status["level"], { tone?: Tone; icon: IconName }> = {
  stalled: { tone: "red", icon: "pause" },
  held: { tone: "amber", icon: "pause" },
  moving: { tone: "green", icon: "pulse" },
  quiet: { icon: "moon" },
}

/** Whether something holds work up, even if nothing is on the needs-you list. */
export function useIsWorkHeldUp(): boolean {
  const { level } = describeWork(useOverview())
  return level === "stalled" || level === "held"
}

/** Answers "is work moving?". Its height is fixed, so what doesn't fit is in a dialog. */
export function WorkStatus() {
  const { level, headline, remarks, heldUp } = describeWork(useOverview())
  const isHeldUp = useIsWorkHeldUp()
  const isOffline = useStore(connectionStore) === "offline"
  const [isOpen, setOpen] = useState(false)
  const { tone, icon } = LOOKS[isOffline ? "quiet" : level]
  const rest = isOffline ? [`When last heard: ${headline}`] : remarks
  return (
    <section className="work-status card" aria-label="Is work moving?" data-tone={tone}>
      <span className="work-status-icon">
        <Icon name={level === "held" && heldUp.length === 0 ? "route" : icon} />
      </span>
      <div className="grow">
        <h2 aria-live="polite">{isOffline ? "It isn't known whether work is moving" : headline}</h2>
        {rest.length > 0 && <p>{rest.join(" · ")}</p>}
      </div>
      {isHeldUp && <IconButton icon="back" label="Details" onClick={() => setOpen(true)} />}
      {isOpen && <HoldupsDialog onClose={() => setOpen(false)} />}
    </section>
  )
}
