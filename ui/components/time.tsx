import type { ReactNode } from "react"
import { DAY, formatDuration, MINUTE, SECOND } from "../../src/core/duration.js"
import { createStore, useStore } from "../lib/store.js"

const tick = createStore(0)
setInterval(() => tick.set(tick.get() + 1), 15 * SECOND)

// Making a format costs far more than using one.
const FORMATS = {
  minutes: new Intl.DateTimeFormat(undefined, { timeStyle: "short" }),
  seconds: new Intl.DateTimeFormat(undefined, { timeStyle: "medium" }),
  day: new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }),
  whole: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" }),
}

export function dayOf(time: string): string {
  const isOn = (other: number) => new Date(time).toDateString() === new Date(other).toDateString()
  if (isOn(Date.now())) return "Today"
  return isOn(Date.now() - DAY) ? "Yesterday" : FORMATS.day.format(new Date(time))
}

export function Clock({ at, to = "minutes" }: { at: string; to?: "minutes" | "seconds" }): ReactNode {
  return (
    <time dateTime={at} title={FORMATS.whole.format(new Date(at))}>
      {FORMATS[to].format(new Date(at))}
    </time>
  )
}

/** "5 min ago", or "in 5 min". */
export function Relative({ at }: { at: string }): ReactNode {
  useStore(tick)
  const ahead = Date.parse(at) - Date.now()
  const past = -ahead < MINUTE ? "just now" : `${formatDuration(-ahead)} ago`
  return (
    <time dateTime={at} title={FORMATS.whole.format(new Date(at))}>
      {ahead > 5 * SECOND ? `in ${formatDuration(ahead)}` : past}
    </time>
  )
}
