import type { Command } from "commander"
import { printable } from "../../core/text.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import { networkUrls } from "../../shared/local/network.js"
import { setAction, subcommand } from "../helpers/command.js"
import { style } from "../helpers/terminal.js"

export function addPageCommands(earshot: Command): void {
  const ui = subcommand(earshot, "ui", "open the team's web page, signed in").option("--no-open", "only print the link")
  setAction<[], { open: boolean }>(ui, async (cli, _, { open }) => {
    const link = await cli.call("signInLink", {})
    if (cli.json) return cli.show(link, String)
    const { openInBrowser } = await import("../actions/browser.js")
    const { location, joinedFrom } = cli.finder
    const isOpened = open && (await openInBrowser(link.url, process.env, (location ?? joinedFrom)?.dir))
    const others = networkUrls(link.url, location ? readHubFile(location.dir)?.host : undefined)
    return cli.show(link, ({ url }) =>
      [
        isOpened ? "Opening the page. If it doesn't appear, use this link:" : "Open this link:",
        `  ${printable(url)}`,
        ...(others.length > 0 ? ["Or, from another device:", ...others.map((other) => `  ${other}`)] : []),
        style.dim("It signs in one browser, within 30 minutes."),
      ].join("\n"),
    )
  })
}
