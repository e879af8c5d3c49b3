import { readFileSync } from "node:fs"
import { packagePath } from "../../../../core/package.js"
import type { SetupContext } from "../../setup/client-setup.js"

/** By this line, `connect` and `disconnect` know a file as their own. */
const FIRST_LINE = "// Written by earshot connect, and removed by earshot disconnect. Edits to it are overwritten.\n"

/**
 * The code to write into a project, for a plugin that the build has bundled from adapters/`file`. Each of `constants`
 * replaces the value of the top-level constant with that name, as do the three of plugin-hook.js.
 */
export function pluginText(file: string, context: SetupContext, constants: Record<string, unknown> = {}): string {
  const { client, command, afterToolPrefix } = context
  const values = new Map(Object.entries({ CLIENT: client, COMMAND: command, SHORTCUT: afterToolPrefix, ...constants }))
  const code = readFileSync(packagePath("dist", file), "utf8").replace(/^(?:const|var) (\w+) = .*/gm, (line, name) =>
    values.has(name) ? `const ${name} = ${JSON.stringify(values.get(name))};` : line,
  )
  return FIRST_LINE + code
}
