import type { Command } from "commander"
import { printable } from "../../core/text.js"
import { SETTINGS_FILE } from "../../shared/local/location.js"
import { setAction, subcommand } from "../helpers/command.js"

const FOLLOWS_THE_FILE = `This team is on SQLite, where the hub follows ${SETTINGS_FILE} itself.`

export function addSettingsCommands(earshot: Command): void {
  const settings = earshot
    .command("settings")
    .description("apply or show the settings of a team on PostgreSQL; print their schema")
    .usage("apply|show|schema")

  const apply = subcommand(settings, "apply", "make a settings file the team's, on all hubs at once")
  apply.argument("[file]", `(default: this repository's ${SETTINGS_FILE})`)
  setAction<[string?]>(apply, async (cli, [file]) => {
    const files = await (await import("../actions/settings-to-apply.js")).settingsToApply(file)
    // The hub would warn that the file's settings have not been applied.
    cli.silenceWarnings()
    await cli.callAndShow("applySettings", { files }, ({ changed, isStored }) => {
      if (!isStored) return `The settings are valid. ${FOLLOWS_THE_FILE}`
      return changed ? "Applied. Every hub goes by these settings now." : "The team has these settings already."
    })
  })

  setAction(subcommand(settings, "schema", `print a JSON Schema of ${SETTINGS_FILE}, for editors`), async (cli) =>
    cli.show((await import("../actions/editor-schema.js")).editorSchema(), (schema) => JSON.stringify(schema, null, 2)),
  )

  setAction(subcommand(settings, "show", "print the settings that the team goes by"), (cli) =>
    cli.callAndShow("appliedSettings", {}, ({ files }) =>
      files ? printable((files[SETTINGS_FILE] ?? "").replaceAll("\r\n", "\n").trimEnd()) : FOLLOWS_THE_FILE,
    ),
  )
}
