import { accessSync, constants, existsSync } from "node:fs"
import { join } from "node:path"
import type { ClientName } from "../../contract/client-names.js"
import { packagePath } from "../../core/package.js"

// Where the hub leaves its all-clear marks, and how a hook comes to look at them.

export function markersFolder(stateFolder: string): string {
  return join(stateFolder, "all-clear")
}

/** Null for an id that the script would not take either. */
export function markerPath(stateFolder: string, client: ClientName, conversation: string): string | null {
  return /^[\w-]+$/.test(conversation) ? `${markerPrefix(stateFolder, client)}-${conversation}` : null
}

/** What goes before the command of the hook that follows a tool call. Nothing, where the script can't run. */
export function afterToolCommand(stateFolder: string, client: ClientName): string[] {
  const script = packagePath("dist", "after-tool.sh")
  return canRun(script) ? [script, markerPrefix(stateFolder, client)] : []
}

function markerPrefix(stateFolder: string, client: ClientName): string {
  return join(markersFolder(stateFolder), client)
}

function canRun(script: string): boolean {
  try {
    accessSync(script, constants.X_OK)
    return process.platform !== "win32" && existsSync("/bin/sh")
  } catch {
    return false
  }
}
