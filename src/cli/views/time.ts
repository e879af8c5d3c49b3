const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]

/** Local time, with the day if it isn't today. */
export function clockTime(iso: string, { seconds = false } = {}): string {
  const [date, today] = [new Date(iso), new Date()]
  const parts = [date.getHours(), date.getMinutes(), ...(seconds ? [date.getSeconds()] : [])]
  const time = parts.map((part) => String(part).padStart(2, "0")).join(":")
  if (date.toDateString() === today.toDateString()) return time
  const year = date.getFullYear() === today.getFullYear() ? "" : ` ${date.getFullYear()}`
  return `${date.getDate()} ${MONTHS[date.getMonth()]}${year} ${time}`
}

/** Like `clockTime`, with seconds if the deadline is within two minutes. */
export function deadlineTime(iso: string): string {
  return clockTime(iso, { seconds: Math.abs(Date.parse(iso) - Date.now()) < 120_000 })
}
