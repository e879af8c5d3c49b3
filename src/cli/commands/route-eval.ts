import type { Command } from "commander"
import { counted } from "../../core/text.js"
import type { Evaluation } from "../../hub/server/route-eval.js"
import { setAction } from "../helpers/command.js"
import { readInputFile, sourceName } from "../helpers/input-file.js"
import { style } from "../helpers/terminal.js"

export function addRouteEvalCommand(route: Command): void {
  const command = route
    .command("eval")
    .description("replay a chat log through the router, and say how often it is right")
    .argument("<file>", "JSON lines, as docs/router.md describes them, or - for standard input")
  setAction<[string]>(command, async (cli, [file]) => {
    const text = await readInputFile(file)
    const { evaluate } = await import("../../hub/server/route-eval.js")
    return cli.show(evaluate(text, sourceName(file)), viewEvaluation)
  })
}

function viewEvaluation({ rows, accuracy, lastHalf, first100 }: Evaluation): string {
  const percent = (share: number) => `${(100 * share).toFixed(1)}%`
  const start = rows > 100 ? `${percent(first100)} of the first 100, ` : ""
  const all = `${style.bold(percent(accuracy))} of ${counted(rows, "labelled message")}`
  return `Right on ${all} (${start}${percent(lastHalf)} of the last half).`
}
