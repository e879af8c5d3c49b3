import type { StalledAgent } from "../../../src/contract/page-team.js"
import { describeStall } from "../../../src/contract/wording/stall.js"
import { listed, oneLine } from "../../../src/core/text.js"
import { RelativeTime } from "../../components/time.js"

/** Why the agent's work has stopped, since when, and what is being done about it. */
export function StallNote({ agent: { name, stall, told } }: { agent: StalledAgent }) {
  return (
    <div>
      <p>{oneLine(describeStall(name, { ...stall, until: null }, 0))}</p>
      <p className="muted small">
        Began <RelativeTime at={stall.since} />
        {stall.until && (
          <>
            {" "}
            · next try <RelativeTime at={stall.until} />
          </>
        )}
        {told.length > 0 && ` · ${listed(told, "and", 3)} ${told.length > 1 ? "were" : "was"} told`}
      </p>
    </div>
  )
}
