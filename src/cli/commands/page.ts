import type { Command } from "commander"
import type { PhoneRequest } from "../../contract/operations/sign-in.js"
import { EarshotError } from "../../core/errors.js"
import { printable } from "../../core/text.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import { networkUrls } from "../../shared/local/network.js"
import { asWholeNumber, setAction, subcommand } from "../helpers/command.js"
import { style } from "../helpers/terminal.js"

type UiOptions = PhoneRequest & { open: boolean; phone?: boolean; close?: boolean }

export function addPageCommands(earshot: Command): void {
  const ui = subcommand(earshot, "ui", "open the team's web page, signed in")
    .option("--no-open", "only print the link")
    .option("--phone", "open the page to a phone, and print a QR code that signs it in")
    .option("--host <address>", "with --phone: where to listen (default: the last address, or the local network's)")
    .option("--port <n>", "with --phone: the port (default: the last one, or any)", asWholeNumber(1, 65_535))
    .option("--url <url>", "with --phone: the https address of a proxy on this machine")
    .option("--close", "with --phone: stop serving the page to phones")
  setAction<[], UiOptions>(ui, async (cli, _, { open, phone, close, ...address }) => {
    const [stray] = Object.keys(address)
    if (!phone && (close || stray))
      throw new EarshotError("usage", `--${stray ?? "close"} is only for phones.`, "Add --phone.")
    if (close && stray) throw new EarshotError("usage", `--close takes no --${stray}.`, "Leave that out.")
    if (phone) {
      const { closePhone, letPhoneIn } = await import("../actions/phone.js")
      return close ? closePhone(cli) : letPhoneIn(cli, address)
    }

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
        style.dim("It signs in one browser, within 30 minutes. For a phone, run earshot ui --phone."),
      ].join("\n"),
    )
  })
}
