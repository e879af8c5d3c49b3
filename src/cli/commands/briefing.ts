import { existsSync } from "node:fs"
import { isatty } from "node:tty"
import type { Command } from "commander"
import { EarshotError } from "../../core/errors.js"
import { counted, linesOf, printable } from "../../core/text.js"
import { openDropbox } from "../../shared/local/dropbox.js"
import { setAction, subcommand } from "../helpers/command.js"
import { textFrom } from "../helpers/input-file.js"
import { print, printBytes } from "../helpers/terminal.js"
import { viewReceipt } from "../views/receipt.js"

export function addBriefingCommands(earshot: Command): void {
  const say = subcommand(earshot, "say <text>", "reach the human: the text is spoken, and the display is shown")
    .option("--display <markdown>", "a card to read")
    .option("--file <path>", "read the display from a file, or from standard input for -")
    .option("--key <key>", "makes it safe to repeat: the same key says it once")
  setAction<[string], { display?: string; file?: string }>(say, async (cli, [text], { display, file, ...options }) =>
    cli.callAndShow("say", { ...options, text, display: await textFrom(display, file) }, viewReceipt),
  )

  setAction(subcommand(earshot, "dropbox", "the folder for reports, the same from every worktree"), async (cli) => {
    const { location } = cli.finder
    if (!location) {
      throw new EarshotError(
        "usage",
        "the dropbox is a folder on the hub's machine.",
        "From here, earshot send --report FILE files a report, and earshot open ID reads one.",
      )
    }
    // A new hub makes its state folder private only if it finds it empty, so the hub must start first.
    if (!existsSync(location.dir)) await cli.withoutSpeaker().call("me", {})
    await cli.show({ path: openDropbox(location.dir) }, ({ path }) => printable(path))
  })

  setAction(subcommand(earshot, "instructions", "what your role tells you to do"), (cli) =>
    cli.callAndShow("instructions", {}, ({ role, instructions }) => {
      const ifNone = role && `The role ${role} has no instructions. Write them under roles in earshot.yaml.`
      return printable(instructions ?? (ifNone || "You have no role."))
    }),
  )

  const open = subcommand(earshot, "open <id>", "print the file that a message refers to, as it was when sent")
  setAction<[string]>(open, async (cli, [id]) => {
    const snapshot = await cli.call("snapshot", { id })
    const { content, encoding, size } = snapshot
    if (cli.json) return cli.show(snapshot, String)
    if (!isatty(1)) return printBytes(Buffer.from(content, encoding))
    if (encoding === "utf8") return print(linesOf(content.trimEnd()).join("\n"))
    return print(`It is ${counted(size, "byte")} that are not text. Save them with earshot open ${id} > FILE.`)
  })
}
