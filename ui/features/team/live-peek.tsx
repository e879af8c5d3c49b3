import { useState } from "react"
import type { Peek } from "../../../src/contract/peek.js"
import { describeCallState, NOTHING_TO_PEEK, screenLines } from "../../../src/contract/wording/peek.js"
import { SECOND } from "../../../src/core/duration.js"
import { oneLine } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { QueryFallback } from "../../components/feedback.js"
import { Section } from "../../components/section.js"
import { AgentWords, lastLinesOf } from "./agent-words.js"
import { TaskRows } from "./task-rows.js"

// What an agent prints and runs logs no event.
const REFRESH_INTERVAL = 2 * SECOND
const CALL_TONES: Record<string, string> = { running: "green", failed: "red", unfinished: "amber" }

/** What the agent is doing now. Looking doesn't wake it. */
export function LivePeek({ name }: { name: string }) {
  const { data, error, dataUpdatedAt } = useHubQuery("peek", { name }, { refetchInterval: REFRESH_INTERVAL })
  if (!data) return <QueryFallback error={error} />
  const { stall, tasks, lastText, recent, screen } = data
  return (
    <>
      {/* While it works, its words keep changing height, and so go below the buttons. */}
      {lastText && stall && <LastWords text={lastText} />}
      {tasks.length > 0 && (
        <Section title="Tasks">
          <TaskRows tasks={tasks.toSorted((a, b) => Number(a.state === "open") - Number(b.state === "open"))} />
        </Section>
      )}
      {lastText && !stall && <LastWords text={lastText} />}
      {recent && recent.length > 0 && <ToolCalls calls={recent} now={dataUpdatedAt} />}
      {screen && (
        <Section title="Screen">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <div className="peek-screen" tabIndex={0}>
            <pre>{screenLines(screen).join("\n")}</pre>
          </div>
        </Section>
      )}
      {!lastText && !recent?.length && !screen && <p className="muted small">{NOTHING_TO_PEEK}</p>}
    </>
  )
}

function LastWords({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false)
  const end = lastLinesOf(text)
  return (
    <div className="stack">
      <AgentWords title="Its last words" text={isWhole ? text : end} />
      {!isWhole && end.startsWith("…") && (
        <button type="button" className="text-button" onClick={() => setWhole(true)}>
          Show from the start
        </button>
      )}
    </div>
  )
}

function ToolCalls({ calls, now }: { calls: NonNullable<Peek["recent"]>; now: number }) {
  return (
    <Section title="Latest tool calls, newest first">
      <ol className="tool-calls divided">
        {calls.toReversed().map((call, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a call has no id, and a row has no state
          <li key={index}>
            <span className="name truncate">{oneLine(call.tool)}</span>{" "}
            <code className="line-clamp">{oneLine(call.text ?? "")}</code>{" "}
            <span className={`meta ${CALL_TONES[call.state] ?? ""}`}>{describeCallState(call, now)}</span>
          </li>
        ))}
      </ol>
    </Section>
  )
}
