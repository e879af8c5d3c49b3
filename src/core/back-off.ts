import { MINUTE, SECOND } from "./duration.js"

const DELAYS = [2 * SECOND, 10 * SECOND, MINUTE, 5 * MINUTE]
const LONGEST_DELAY = 15 * MINUTE

/** How long to wait before the next try, after this many failures in a row. */
export function retryDelay(failures: number): number {
  return DELAYS[failures - 1] ?? LONGEST_DELAY
}
