import { join } from "node:path"
import type { ClientName } from "../../contract/client-names.js"

// Where the hub keeps its no-mail markers (hub/sessions/no-mail-markers.ts), which after-tool.sh reads.

export function markersFolder(stateFolder: string): string {
  return join(stateFolder, "all-clear")
}

/** Null for an id that is unsafe in a file name, which the script also refuses. */
export function markerPath(stateFolder: string, client: ClientName, conversation: string): string | null {
  return /^[\w-]+$/.test(conversation) ? join(markersFolder(stateFolder), `${client}-${conversation}`) : null
}
