import { once } from "node:events"
import { setTimeout as delay } from "node:timers/promises"
import { formatBody } from "../../../contract/wording/frame.js"
import { decodeOutput } from "../../../core/decode.js"
import { SECOND } from "../../../core/duration.js"
import { withCommas } from "../../../core/text.js"
import { TurnError } from "../../turns/turn-error.js"
import type { Driver, HostedTurn } from "../driver.js"
import { startProgram } from "../processes.js"
import { environmentFor } from "../secrets.js"

/** Runs a program once for each message. */
export const commandDriver: Driver<"command"> = {
  async answer(turn) {
    const { run, main, signal } = turn
    const about = { EARSHOT_ID: main.id, EARSHOT_FROM: main.from, EARSHOT_KIND: main.kind }
    const program = await startProgram(turn, { ...environmentFor(turn), ...about })
    const { child } = program
    const output: Buffer[] = []
    let size = 0
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length
      if (size <= run.output) output.push(chunk)
      else void program.end()
    })
    const closed = once(child, "close")
    signal.addEventListener("abort", program.end)
    try {
      await turn.recordProgram(program.id)
      signal.throwIfAborted()
      child.stdin.end(inputFor(turn))
      await program.exited
    } finally {
      await program.end()
      // A daemon that the program started may keep the pipes open for ever.
      await Promise.race([closed, delay(SECOND, null, { ref: false })])
      for (const stream of child.stdio) stream?.destroy()
    }

    const problem =
      size > run.output ? `printed more than its output limit of ${withCommas(run.output)} bytes` : await program.exited
    // A program that was told to stop may well exit with 0.
    if (problem || signal.aborted) throw new TurnError("mail", `its program ${problem}`, { detail: program.stderr() })
    return { text: decodeOutput(Buffer.concat(output)).replaceAll("\r\n", "\n").trimEnd() }
  },
}

function inputFor({ run, mail, main }: HostedTurn<"command">): string {
  if (run.input === "json") return `${JSON.stringify({ ...main, earlier: mail.slice(0, -1) })}\n`
  // A rule's tags would only get in the way of a script.
  return `${formatBody({ ...main, tags: [] })}\n`
}
