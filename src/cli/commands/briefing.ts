import { existsSync } from "node:fs"
import { isatty } from "node:tty"
import type { Command } from "commander"
import { EarshotError } from "../../core/errors.js"
import { counted, linesOf, printable } from "../../core/text.js"
import { openDropbox } from "../../shared/local/dropbox.js"
import { setAction } from "../helpers/command.js"
import { textFrom } from "../helpers/input-file.js"
import { print, printBytes } from "../helpers/terminal.js"
import { viewReceipt } from "../views/receipt.js"

export function addBriefingCommands(earshot: Command): void {
  const say = earshot
    .command("say")
    .description("reach the human: the text is spoken, and the display is shown")
    .argument("<text>")
    .option("--display <markdown>", "a card to read")
    .option("--file <path>", "read the display from a file, or from standard input for -")
    .option("--key <key>", "makes it safe to repeat: the same key says it once")
  setAction<[string], { display?: string; file?: string; key?: string }>(
    say,
    async (cli, [text], { display, file, key }) =>
      cli.show(await cli.call("say", { text, display: await textFrom(display, file), key }), viewReceipt),
  )

  setAction(
    earshot.command("dropbox").description("the folder for reports, the same from every worktree"),
    async (cli) => {
      const { location } = cli.finder
      if (!location) {
        throw new EarshotError(
          "usage",
          "the dropbox is a folder on the hub's machine.",
          "From here, earshot send --report FILE files a report, and earshot open ID reads one.",
        )
      }
      // A new hub locks up its state folder only if it finds it empty.
      if (!existsSync(location.dir)) await cli.withoutSpeaker().call("me", {})
      await cli.show({ path: openDropbox(location.dir) }, ({ path }) => printable(path))
    },
  )

  setAction(earshot.command("instructions").description("what your role tells you to do"), async (cli) =>
    cli.show(await cli.call("instructions", {}), ({ role, instructions }) =>
      printable(
        instructions ??
          (role
            ? `The role ${role} has no instructions. Write them under roles in earshot.yaml.`
            : "You have no role."),
      ),
    ),
  )

  const open = earshot
    .command("open")
    .description("print the file that a message refers to, as it was when sent")
    .argument("<id>")
  setAction<[string]>(open, async (cli, [id]) => {
    const snapshot = await cli.call("snapshot", { id })
    const { content, encoding, size } = snapshot
    if (cli.json) return cli.show(snapshot, String)
    if (!isatty(1)) return printBytes(Buffer.from(content, encoding))
    if (encoding === "utf8") return print(linesOf(content.trimEnd()).join("\n"))
    return print(`It is ${counted(size, "byte")} that are not text. Save them with earshot open ${id} > FILE.`)
  })
}
