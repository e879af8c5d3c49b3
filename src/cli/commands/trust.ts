import type { Command } from "commander"
import type { TrustEntry } from "../../contract/operations/team.js"
import { listed, printable } from "../../core/text.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import { hasProxy } from "../../shared/proxy/proxy-variables.js"
import { rememberProxy } from "../../shared/proxy/remembered-proxy.js"
import { stopHub } from "../actions/stop-hub.js"
import { setAction, subcommand } from "../helpers/command.js"
import { EXIT, type Invocation } from "../helpers/invocation.js"
import { canAsk, confirm, printStderr, style, terminalWidth } from "../helpers/terminal.js"
import { widthOf } from "../views/table.js"
import { wrap } from "../views/wrap.js"

export function addTrustCommand(earshot: Command): void {
  const trust = subcommand(earshot, "trust", "allow the programs, addresses and remote dialogs that earshot.yaml names")
    .option("--list", "show them, and change nothing")
    .option("--revoke", "take every permission back")
  setAction<[], { list?: boolean; revoke?: boolean }>(trust, async (cli, _, { list, revoke }) => {
    if (revoke) return cli.callAndShow("trust", { revoke }, () => "Nothing is allowed now.")
    const { entries } = await cli.call("trustEntries", {})
    if (list) return cli.show({ entries }, () => viewEntries(entries))
    const waiting = entries.filter(({ trusted }) => !trusted)
    const isAsked = waiting.length > 0 && !cli.json && canAsk()
    if (isAsked && !(await confirm(`${viewEntries(waiting)}\nAllow this?`))) {
      printStderr("Nothing was allowed.")
      return EXIT.failed
    }
    // Trusts by id, so that an edit made since the entries were shown is not trusted along with them.
    const { trusted } = await cli.call("trust", { ids: entries.map(({ id }) => id) })
    return cli.show({ trusted: await restartIfVariablesAreNew(cli, trusted) }, (result) =>
      isAsked ? ["Allowed.", ...lacking(result.trusted)].join("\n") : viewEntries(result.trusted),
    )
  })
}

/** A hub has the variables of the command that started it, so a variable that was set since then needs a new hub. */
async function restartIfVariablesAreNew(cli: Invocation, trusted: TrustEntry[]): Promise<TrustEntry[]> {
  const { location } = cli.finder
  if (!location) return trusted
  const here = [...new Set(trusted.flatMap(({ unset }) => unset))].filter((name) => process.env[name]?.trim())
  const news = here.map((name) => `$${name}`)
  if (rememberProxy(location.dir, process.env)) news.push(hasProxy(process.env) ? "its proxy" : "no proxy")
  if (news.length === 0 || readHubFile(location.dir)?.isForeground) return trusted
  printStderr(`Restarting the hub with this shell's variables, so that it has ${listed(news)}.`)
  await stopHub(cli)
  return (await cli.call("trustEntries", {})).entries.filter((entry) => entry.trusted)
}

function viewEntries(entries: readonly TrustEntry[]): string {
  return (
    [...entries.map(viewEntry), ...lacking(entries)].join("\n") ||
    "Nothing in earshot.yaml starts a program or sends anything to an address."
  )
}

/** One line for a script, and a paragraph for a person. */
function viewEntry({ path, effect, trusted }: TrustEntry): string {
  const start = `${trusted ? style.green("allowed") : style.yellow("waiting")}  `
  return wrap(start, `${style.bold(printable(path))} ${printable(effect)}`, widthOf(start), terminalWidth(Infinity))
}

function lacking(entries: readonly TrustEntry[]): string[] {
  const unset = [...new Set(entries.flatMap((entry) => entry.unset))].filter(
    (name) => !process.env[name]?.trim() || entries.every(({ trusted }) => trusted),
  )
  return unset.map((name) =>
    style.yellow(`The hub lacks $${name}. Set it, and run earshot trust again, or restart earshot serve.`),
  )
}
