import { DAY, MINUTE, SECOND } from "./duration.js"

/** After this many failed tries, the humans are told. */
export const DEFAULT_TRIES = 4

const DELAYS = [2 * SECOND, 10 * SECOND, MINUTE, 5 * MINUTE]
const MAX_DELAY = 15 * MINUTE

/** How long to wait before the next try, after this many failures in a row. A permanent one waits for a person. */
export function retryDelay(failures: number, { isPermanent = false } = {}): number {
  return isPermanent ? DAY : (DELAYS[failures - 1] ?? MAX_DELAY)
}
