import { homedir } from "node:os"
import { dirname, sep } from "node:path"
import { counted, listed, printable } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import type { FileChange, SetupResult } from "../../shared/clients/setup/connect.js"
import type { Finding } from "../../shared/clients/setup/doctor.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { widthOf } from "./table.js"
import { wrap } from "./wrap.js"

const WOULD = { created: "would create", changed: "would change", removed: "would remove" }
const MARKS = { ok: style.green("✓"), note: style.yellow("!"), fault: style.red("✗") }

/** Makes the paths in a text relative to the current folder, the home folder or the parent folder. */
function shortenPaths(text: string): string {
  const here = process.cwd()
  const short = Object.entries({ "": here, [`~${sep}`]: homedir(), [`..${sep}`]: dirname(here) }).reduce(
    (rest, [start, folder]) => rest.replaceAll(` ${folder}${sep}`, ` ${start}`),
    ` ${text}`,
  )
  return printable(short.slice(1))
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>()
  for (const item of items) {
    const key = JSON.stringify(keyOf(item))
    groups.set(key, [...(groups.get(key) ?? []), item] as [Item, ...Item[]])
  }
  return [...groups.values()]
}

interface SetupOptions {
  dryRun: boolean
  isConnecting: boolean
}

export function viewSetupResults(results: readonly SetupResult[], options: SetupOptions): string {
  if (results.length === 0) return "No client is connected."
  const blocks = results.map((result) =>
    [
      wrap(`${style.bold(result.title)} `, `${headlineOf(result, options)}.`, 2),
      ...groupBy(result.changes, ({ action, what }) => [action, what]).map((same) => viewChanges(same, options)),
      ...result.next.map((step) => wrap(`  ${style.yellow("→")} `, shortenPaths(step))),
    ].join("\n"),
  )
  const hasChanged = !options.dryRun && results.some(({ changes }) => changes.length > 0)
  const closing = options.isConnecting
    ? "Start your clients as you always do. One that is open now needs a restart."
    : "Members and their mail are kept. A client that is open now needs a restart."
  return [...blocks, ...(hasChanged ? [closing] : [])].join("\n\n")
}

function headlineOf({ changes, members, error }: SetupResult, { dryRun, isConnecting }: SetupOptions): string {
  if (error) return `could not be ${isConnecting ? "connected" : "disconnected"}`
  const state = isConnecting ? `connected${members.length > 0 ? ` as ${listed(members)}` : ""}` : "disconnected"
  if (changes.length === 0) return isConnecting ? `is already ${state}` : "was not connected"
  return `${dryRun ? "would be" : "is"} ${state}`
}

/** Lists one change for several worktrees, and gives its purpose once. */
function viewChanges(same: [FileChange, ...FileChange[]], { dryRun, isConnecting }: SetupOptions): string {
  const [{ action, what }] = same
  const start = `  ${dryRun ? WOULD[action] : action} `
  const indent = " ".repeat(start.length)
  const files = start + same.map(({ file }) => shortenPaths(file)).join(`\n${indent}`)
  if (!isConnecting) return files
  const fits = same.length === 1 && widthOf(`${files} (${what})`) <= terminalWidth()
  return files + style.dim(fits ? ` (${what})` : `\n${wrap(indent, `(${what})`)}`)
}

export function viewFindings(findings: readonly Finding[]): string {
  const places = groupBy(findings, ({ client, worktree }) => [client, worktree])
  // Worktrees with the same findings are shown as one.
  const alike = groupBy(places, (found) => found.map(({ worktree, ...finding }) => finding))
  const blocks = alike.map((same) => {
    const [found] = same
    const { client } = found[0]
    const worktrees = same.flatMap(([{ worktree }]) => worktree ?? [])
    const all = places.filter(([first]) => first.client === client && first.worktree).length
    const title = style.bold(client ? ADAPTERS[client].title : "Team")
    return [wrap(title, whereOf(worktrees, all), 2), ...found.flatMap(viewFinding)].join("\n")
  })
  const faults = alike.flatMap(([found]) => found).filter(({ result }) => result === "fault").length
  return [...blocks, faults > 0 ? `${counted(faults, "fault")}.` : "No faults."].join("\n\n")
}

function whereOf(worktrees: readonly string[], all: number): string {
  if (worktrees.length === 0 || all === 1) return ""
  if (worktrees.length === all) return ` in ${all === 2 ? "both" : `all ${all}`} worktrees`
  const names = worktrees.map((path) => (path === process.cwd() ? "this worktree" : shortenPaths(path)))
  return ` in ${listed(names, "and", names.length)}`
}

function viewFinding({ check, result, detail, fix }: Finding): string[] {
  const start = `  ${MARKS[result]} ${check.padEnd(8)}  `
  return [
    wrap(start, shortenPaths(detail)),
    ...(fix ? [wrap(`${" ".repeat(widthOf(start))}→ `, shortenPaths(fix))] : []),
  ]
}
