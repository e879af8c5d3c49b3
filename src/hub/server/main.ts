import { toFailure } from "../../core/errors.js"
import { chosenDatabase } from "../../shared/local/database-choice.js"
import { serve } from "./serve.js"

// The entry point of a hub that a command starts in the background. One line of JSON tells the command how it went.

const [root = "", dir = ""] = process.argv.slice(2)

function report(outcome: object): Promise<unknown> {
  // The command may have exited by now.
  process.stdout.on("error", () => {})
  return new Promise((resolve) => process.stdout.write(`${JSON.stringify(outcome)}\n`, resolve))
}

async function main(): Promise<never> {
  try {
    const database = chosenDatabase(process.env)
    const { stopped } = await serve({ location: { root, dir }, database, isForeground: false })
    await report({ ready: true })
    await stopped
    return process.exit(0)
  } catch (cause) {
    await report(toFailure(cause))
    return process.exit(1)
  }
}

void main()
