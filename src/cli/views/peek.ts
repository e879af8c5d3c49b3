import type { Peek } from "../../contract/peek.js"
import { describeCallState, NOTHING_TO_PEEK, screenLines, whatHelps } from "../../contract/wording/peek.js"
import { describeStall, STALL_LABELS } from "../../contract/wording/stall.js"
import { endOf, oneLine, printable } from "../../core/text.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { quotedLines } from "./message.js"
import { paddedTable, widthOf } from "./table.js"
import { viewBoard } from "./task.js"
import { clockTime } from "./time.js"

const MAX_WORDS = 1500

const CALL_STYLES = { running: style.cyan, done: style.dim, failed: style.red, unfinished: style.yellow }

export function viewPeek(peek: Peek): string {
  const { tasks, lastText, recent, screen } = peek
  const section = (heading: string, lines: string[]) => lines.length > 0 && [style.bold(heading), ...lines].join("\n")
  return [
    headline(peek),
    tasks.length > 0 && section("Tasks", [viewBoard({ tasks })]),
    lastText && section("Last words", quotedLines(endOf(lastText, MAX_WORDS))),
    recent && section("Latest tool calls", callLines(recent)),
    screen && section("Screen", quotedLines(screenLines(withShortRules(screen)).join("\n"))),
    !lastText && !recent?.length && !screen && style.dim(NOTHING_TO_PEEK),
  ]
    .filter(Boolean)
    .join("\n\n")
}

function headline(peek: Peek): string {
  const { name, state, stall } = peek
  if (!stall) return `${style.bold(name)} is ${state}.`
  const [help, isDialog] = [whatHelps(peek), stall.cause === "dialog"]
  const advice = help && `${isDialog ? "To answer" : "What helps"}: ${style.bold(printable(help))}`
  return [
    `${style.bold(name)}  ${style.red(STALL_LABELS[stall.cause])}  ${style.dim(`since ${clockTime(stall.since)}`)}`,
    printable(describeStall(name, stall, Date.now())),
    advice ?? (isDialog && "Answer it in its own window."),
  ]
    .filter(Boolean)
    .join("\n")
}

/** The agent's terminal may be wider than this one, where its rules would wrap. */
function withShortRules(screen: string): string {
  return screen.replace(/([\u2500-\u259f])\1{40,}/g, (rule) => rule.slice(0, 40))
}

function callLines(calls: NonNullable<Peek["recent"]>): string[] {
  const now = Date.now()
  const starts = paddedTable(
    calls.map((call) => [CALL_STYLES[call.state](describeCallState(call, now)), oneLine(call.tool, 30)]),
  )
  return starts.map((start, at) =>
    (start + oneLine(calls[at]?.text ?? "", Math.max(30, terminalWidth() - widthOf(start)))).trimEnd(),
  )
}
