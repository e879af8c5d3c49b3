/** Where faults go that no caller is there to hear. A line never holds a message's text or a token. */
export interface Log {
  info(facts: object, message: string): void
  error(facts: object, message: string): void
  child?(facts: object): Log
}
