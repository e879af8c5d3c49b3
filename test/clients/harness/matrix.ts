import { CLIENT_NAMES, type ClientName } from "./client.js"

/**
 * The clients that a scenario runs on: those in `always`, or all of `among` when EARSHOT_TEST_ALL=1 is set.
 * Leave a client out of `always` only where another test runs the code that is particular to it.
 */
export function matrix(always: ClientName[], among: ClientName[] = CLIENT_NAMES): ClientName[] {
  return process.env.EARSHOT_TEST_ALL === "1" ? among : always
}
