import { statSync } from "node:fs"
import { decodeLines } from "../../core/decode.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { percent, printable } from "../../core/text.js"
import { importInto } from "../../hub/server/import-team.js"
import { chosenDatabase, describeDatabase, locateTeamFor } from "../../shared/local/database-choice.js"
import { readChunks, sourceName } from "../helpers/input-file.js"
import type { Invocation } from "../helpers/invocation.js"
import { megabytes, progress } from "../helpers/progress.js"
import { viewCounts } from "../views/counts.js"
import { stopOwnHub } from "./stop-hub.js"

export async function importFrom(cli: Invocation, file: string, option: string | undefined): Promise<void> {
  const { env } = process
  const chosen = chosenDatabase(env, option)
  if (!chosen && !cli.finder.location) {
    throw new EarshotError(
      "usage",
      "an import goes into a database, not through a hub elsewhere.",
      "Give --database, or run it in the team's repository on the hub's machine.",
    )
  }
  const location = locateTeamFor(chosen, process.cwd(), env)
  const bar = progress()
  const lines = decodeLines(readWithProgress(file, bar), sourceName(file))
  const { result, choice } = await importInto(chosen, location, lines, stopOwnHub).finally(() => bar.end())
  await cli.show(result, ({ head }) =>
    [
      `Imported ${viewCounts(result)} into ${printable(describeDatabase(choice))}.`,
      `earshot audit verify --head ${printable(head)} checks the log.`,
      "Tokens go on working. Programs and addresses in the settings need earshot trust again.",
    ].join("\n"),
  )
}

async function* readWithProgress(file: string, bar: ReturnType<typeof progress>): AsyncIterable<Uint8Array> {
  const total = file === "-" ? null : orNull(() => statSync(file).size)
  let size = 0
  for await (const bytes of readChunks(file)) {
    size += bytes.length
    bar.show(() => `Importing: ${megabytes(size)}${total ? ` (${percent(size / total)})` : ""}`)
    yield bytes
  }
}
