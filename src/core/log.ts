/** For errors that have no caller to be returned to. A line must never hold a message's text or a token. */
export interface Log {
  info(facts: object, message: string): void
  error(facts: object, message: string): void
  child?(facts: object): Log
}
