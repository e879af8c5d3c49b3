/** A type of event, and the shape of its data. Data never holds a message's content, so that content can be erased. */
export interface EventType<Data extends object> {
  readonly name: string
  /** Unlogged events run reactions but are not stored. Equal ones that are queued together run their reactions once. */
  readonly logged: boolean
  /** Only for the type checker. */
  readonly data?: Data
}

export function eventType<Data extends object = Record<never, never>>(
  name: string,
  { logged = true } = {},
): EventType<Data> {
  return { name, logged }
}

/** Who caused an event, and which message it is about. */
export interface EventSubject {
  actor?: { id: number; name: string }
  message?: { seq: number; id: string }
}
