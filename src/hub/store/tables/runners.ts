/** One thing that needs the human, on its way to one webhook. It is kept for as long as the need lasts. */
export interface WebhookCallRow {
  /** Its name in the settings. */
  webhook: string
  need: string
  /** The same in every try. */
  id: string
  /** When to try next. While a hub is trying, the end of its lease. Null once it has arrived. */
  due: number | null
  tries: number
  holder: string | null
  /** Why the last try failed. */
  fault: string | null
}

export interface RunnerRows {
  webhook_calls: WebhookCallRow
}
