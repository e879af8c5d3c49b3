import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { DAY } from "../../../core/duration.js"
import { orNull } from "../../../core/errors.js"
import { isSamePath } from "../../../core/paths.js"
import { userStateFolder } from "../../../core/user-paths.js"
import type { Environment } from "../adapter.js"

// Qwen Code watches the file that its setting `dualOutput.inputFile` names, and takes each new line as a prompt.
//
// Its inbox socket is no use. No prompt hook runs for a message from there, and if the first request fails, the message
// is sent again at once and without end, whatever the error and also after Esc.
//
// All windows in a folder have one setting, so the file's name has the variables by which terminals tell their windows
// apart. If two still share a file, the prompt hook of the one that has no mail stops the wake before any request.

const TERMINAL_VARIABLES = "TMUX_PANE TERM_SESSION_ID WT_SESSION KITTY_WINDOW_ID WEZTERM_PANE EARSHOT_AS".split(" ")

export const INPUT_FILE_PREFIX = "earshot-input-"
const OUR_SETTING = new RegExp(`"inputFile"\\s*:\\s*("[^"]*${INPUT_FILE_PREFIX}[^"]*")`)

/** Outside the project, because whoever may write there can give the agent a prompt as its user. */
export const qwenStateFolder = (env: Environment) => join(userStateFolder(env), "qwen")

export const settingsFileIn = (folder: string) => join(folder, ".qwen", "settings.json")

/** The value of the setting. `project` is any word that no other folder has. */
export function inputFileSetting(project: string, env: Environment): string {
  const variables = TERMINAL_VARIABLES.map((name) => `-\${${name}}`).join("")
  return join(qwenStateFolder(env), INPUT_FILE_PREFIX + project + variables)
}

/** The file that a window with these variables watches, if it is ours. Qwen Code leaves an unset variable's name. */
export function inputFileOf(folder: string, env: Environment): string | undefined {
  const setting = orNull<string>(() =>
    JSON.parse(OUR_SETTING.exec(readFileSync(settingsFileIn(folder), "utf8"))?.[1] ?? ""),
  )
  const file = setting && resolve(setting.replace(/\$\{(\w+)\}/g, (written, name) => env[name] ?? written))
  // Agents can edit the project's settings, and a wake overwrites this file from outside any sandbox.
  return file && isSamePath(dirname(file), qwenStateFolder(env)) ? file : undefined
}

export async function submitTo(file: string, text: string): Promise<void> {
  // Qwen Code reads a file from its start when that has changed.
  writeStateFile(file, `${JSON.stringify({ type: "submit", text })}\n`)
}

/** Also removes the files of windows that have long been quiet, which are written again when they are needed. */
export function writeStateFile(file: string, text: string): void {
  const folder = dirname(file)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  writeFileSync(file, text, { mode: 0o600 })
  for (const name of readdirSync(folder).filter((one) => /^earshot-(input|idle)-/.test(one)))
    orNull(() => statSync(join(folder, name)).mtimeMs < Date.now() - 30 * DAY && rmSync(join(folder, name)))
}
