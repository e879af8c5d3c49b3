import { describeStall } from "../../../src/contract/wording/stall.js"
import { oneLine } from "../../../src/core/text.js"
import type { Member } from "../../api/types.js"
import { Command } from "../../components/command.js"
import { RelativeTime } from "../../components/time.js"

/** Why the agent's work has stopped, and the command that helps. */
export function StallNote({ agent: { name, stall } }: { agent: Member }) {
  if (!stall) return null
  return (
    <div className="stall-note" data-tone={stall.cause === "dialog" ? "amber" : "red"}>
      <p>{oneLine(describeStall(name, { ...stall, until: null }, 0))}</p>
      <p className="muted small">
        Began <RelativeTime at={stall.since} />
        {stall.until && (
          <>
            , next try <RelativeTime at={stall.until} />
          </>
        )}
      </p>
      <Command text={stall.command} />
    </div>
  )
}
