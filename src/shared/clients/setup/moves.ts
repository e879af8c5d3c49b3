import { existsSync, rmSync, writeFileSync } from "node:fs"
import type { Signal } from "../../../contract/signal.js"
import type { TeamLocation } from "../../local/location.js"
import type { Adapter, Environment } from "../adapter.js"
import { formerRootOf, readRecord, recordPathOf } from "./record.js"

// A client that stores MCP servers by the project's full path loses ours when the team's folder is moved. The hooks
// move with the folder, so they write the entry again. But the client also writes that file, above all as it starts,
// and may undo the change. So the first start only notes the move, and later hooks write the entry until a start finds
// it there.

/** Returns what to tell the user, if anything. */
export async function followMove(
  adapter: Adapter,
  event: Signal["event"],
  { root, dir, linkedRoot }: TeamLocation,
  env: Environment,
): Promise<string | undefined> {
  const location = { root: linkedRoot ?? root, dir }
  const file = adapter.hooksFileIn?.(location.root)
  if (!file || !["start", "prompt", "end"].includes(event) || !existsSync(file)) return undefined
  const record = recordPathOf(location, adapter.name)
  const pending = record.replace(/connected-([\w-]+)\.json$/, "moved-$1")
  const hasJustMoved = event === "start" && formerRootOf(readRecord(record), location.root, file)
  const restart = `earshot: this repository has moved. Restart ${adapter.title} to get earshot's tools back.`
  if (hasJustMoved) {
    writeFileSync(pending, "")
    return restart
  }
  if (!existsSync(pending)) return undefined

  const { Installation } = await import("./installation.js")
  try {
    if (new Installation(adapter, location, env).reconnect()) return restart
    if (event === "start") rmSync(pending, { force: true })
    return undefined
  } catch {
    return `earshot: this repository has moved. Run earshot connect ${adapter.name} to get earshot's tools back.`
  }
}
