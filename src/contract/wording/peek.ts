import { formatAge, formatDuration } from "../../core/duration.js"
import { endOf, linesOf, oneLine } from "../../core/text.js"
import { sizeOf } from "../../core/text-limit.js"
import type { Peek } from "../peek.js"
import { type FrameOptions, quoteLines } from "./frame.js"
import { describeStall } from "./stall.js"
import { describeState } from "./task.js"

type ToolCall = NonNullable<Peek["recent"]>[number]

export const NOTHING_TO_PEEK = "Nothing is known of what it says or runs."

/** As in "running for 3m", "failed 2m ago" and "2m ago". */
export function describeCallState({ state, at }: ToolCall, now: number): string {
  if (state === "running") return at ? `running for ${formatDuration(Math.max(1000, now - Date.parse(at)))}` : state
  return [state !== "done" && state, at && formatAge(at, now)].filter(Boolean).join(" ")
}

/** The stall's command, unless that is the peek itself. */
export function whatHelps({ name, stall }: Peek): string | null {
  return stall && stall.command !== `earshot peek ${name}` ? stall.command : null
}

/** A screen's lines, without the runs of empty ones that fill a terminal. */
export function screenLines(screen: string): string[] {
  const lines = linesOf(screen.trimEnd()).map((line) => line.trimEnd())
  return lines.filter((line, at) => line !== "" || lines[at - 1])
}

/** A peek for a model's context. All that the agent wrote is behind bars, and each part keeps its end if it is cut. */
export function framePeek(peek: Peek, { budget, limit, now }: FrameOptions): string {
  const { name, state, stall, tasks, lastText, recent, screen } = peek
  const part = (heading: string, share: number, text: string) => {
    const render = (length: number) => `${heading}\n${quoteLines(endOf(text, length))}`
    const room = Math.floor(budget * share)
    let length = Math.min(text.length, room)
    while (length > 1 && sizeOf(render(length), limit) > room) length = Math.floor(length * 0.9)
    return text && render(length)
  }
  const taskLines = tasks.map((task) => `${task.id} ${describeState(task)}: ${oneLine(task.title, 80)}`)
  const callLines = (recent ?? []).map((call) => {
    const how = describeCallState(call, now)
    return `${oneLine(call.tool, 40)} ${oneLine(call.text ?? "", 100)}${how && ` (${how})`}`
  })
  const help = whatHelps(peek)
  // Borders and padding mean nothing to a model.
  const plainScreen = screenLines(screen?.replace(/[\u2500-\u259f ]+/g, " ") ?? "").filter(Boolean)
  return [
    stall
      ? part(
          `${name} has stalled (${stall.cause}).${help ? ` What helps: ${help}` : ""}`,
          0.2,
          describeStall(name, stall, now),
        )
      : `${name} is ${state}.`,
    part("Tasks:", 0.08, taskLines.join("\n")),
    part("Last words:", 0.25, lastText ?? ""),
    part("Latest tool calls:", 0.22, callLines.join("\n")),
    part("Screen:", 0.2, plainScreen.join("\n")),
    !lastText && !recent?.length && !screen && NOTHING_TO_PEEK,
  ]
    .filter(Boolean)
    .join("\n")
}
