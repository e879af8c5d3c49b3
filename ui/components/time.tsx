import type { ComponentProps } from "react"
import { DAY, formatDuration, MINUTE, SECOND } from "../../src/core/duration.js"
import { createStore, useStore } from "../lib/store.js"

const tickStore = createStore(0)
setInterval(() => tickStore.set(tickStore.get() + 1), 15 * SECOND)

// Creating a formatter costs far more than using one.
const FORMATS = {
  minutes: new Intl.DateTimeFormat(undefined, { timeStyle: "short" }),
  seconds: new Intl.DateTimeFormat(undefined, { timeStyle: "medium" }),
  day: new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }),
  full: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" }),
}

function formatDay(time: string): string {
  const isOn = (other: number) => new Date(time).toDateString() === new Date(other).toDateString()
  if (isOn(Date.now())) return "Today"
  return isOn(Date.now() - DAY) ? "Yesterday" : FORMATS.day.format(new Date(time))
}

/** In a list that is sorted by time, a heading wherever the day differs from that of the previous item. */
export function DayHeading({ at, previous, className }: { at: string; previous?: string; className: string }) {
  const day = formatDay(at)
  return (!previous || formatDay(previous) !== day) && <h2 className={className}>{day}</h2>
}

type TimeProps = ComponentProps<"time"> & { at: string }

function Time({ at, ...rest }: TimeProps) {
  return <time dateTime={at} title={FORMATS.full.format(new Date(at))} {...rest} />
}

export function ClockTime({ precision = "minutes", ...rest }: TimeProps & { precision?: "minutes" | "seconds" }) {
  return <Time {...rest}>{FORMATS[precision].format(new Date(rest.at))}</Time>
}

/** Shows "5 min ago" or "in 5 min", and keeps it current. */
export function RelativeTime(props: TimeProps) {
  useStore(tickStore)
  const ahead = Date.parse(props.at) - Date.now()
  const past = -ahead < MINUTE ? "just now" : `${formatDuration(-ahead)} ago`
  return <Time {...props}>{ahead > 5 * SECOND ? `in ${formatDuration(ahead)}` : past}</Time>
}
