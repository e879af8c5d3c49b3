import { dirname, join } from "node:path"
import { realPathOf } from "../../local/location.js"
import { dig, readJson } from "../loose-json.js"
import type { ClientSetup } from "../setup/client-setup.js"
import { pluginText } from "./common/plugin-text.js"
import { untrustedFolder } from "./common/settings.js"
import { expandPath } from "./pi.js"

export const piSetup: ClientSetup = {
  // The first to tell extensions the status of a request that has failed.
  lowestVersion: "1.6.1",
  // Debian's pi, for one, computes the number, and prints "pi (CLN 1.3.6)".
  versionOutput: /^\d+\.\d+\.\d+\S*$/,

  settingsEdits: (context) => [
    {
      file: join(context.worktree, ".pi", "extensions", "earshot.js"),
      what: "the extension, which adds the MCP server",
      text: pluginText("pi-extension.js", context),
    },
  ],

  async checkSetup({ worktree, env }) {
    const home = expandPath(env.PI_CODING_AGENT_DIR || "~/.pi/agent", env)
    const settingsFile = join(home, "settings.json")
    const settings = readJson(settingsFile)
    const decision = nearestDecision(readJson(join(home, "trust.json")), realPathOf(worktree))
    const byDefault = dig(settings, "defaultProjectTrust")
    const withoutMcp = [settingsFile, join(worktree, ".pi", "settings.json")].find((file) =>
      [dig(readJson(file), "extensions")].flat().includes("-builtin:mcp"),
    )
    return [
      decision === undefined && byDefault !== "always" && byDefault !== "never" && untrustedFolder("pi"),
      (decision === false || (decision === undefined && byDefault === "never")) && {
        check: "trust",
        problem: "it is set not to trust this folder, and so doesn't load earshot's extension",
        fix: "Start pi here, trust the folder with /trust, and start it again.",
      },
      withoutMcp !== undefined && {
        check: "hooks",
        problem: "its MCP support is off, so it has mail but not earshot's tools",
        fix: `Take -builtin:mcp out of ${withoutMcp}.`,
      },
    ]
  },
}

/** Whether the user trusts the folder, as said of it or of the nearest folder above it. */
function nearestDecision(decisions: unknown, folder: string): boolean | undefined {
  const decision = dig(decisions, folder)
  if (typeof decision === "boolean") return decision
  return dirname(folder) === folder ? undefined : nearestDecision(decisions, dirname(folder))
}
