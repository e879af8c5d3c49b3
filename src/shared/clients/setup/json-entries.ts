import { type ParseError, parse, printParseErrorCode } from "jsonc-parser"
import { canonicalJson, isRecord } from "../../../core/json.js"
import { dig, readJson } from "../loose-json.js"
import type { Entry } from "./edit.js"
import { append, type Path, remove, replace } from "./json-text.js"
import { lineEndingOf } from "./marked-lines.js"

// Puts our entries into a JSON settings file and takes them out, leaving everything of the user's as they wrote it.

export const readJsonWithComments = (path: string) => readJson(path, parse)

/** Error messages in this file complete "FILE was left as it is, because". */
function parseSettings(text: string): Record<string, unknown> {
  const errors: ParseError[] = []
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (error) {
    const cause = printParseErrorCode(error.error).replace(/(?<=.)[A-Z]/g, " $&")
    const line = text.slice(0, error.offset).split("\n").length
    throw new Error(`it is not valid JSON (line ${line}: ${cause.toLowerCase()})`)
  }
  if (value !== undefined && !isRecord(value)) throw new Error("it doesn't hold a JSON object")
  return value ?? {}
}

const isSame = (a: unknown, b: unknown) => a !== undefined && canonicalJson(a) === canonicalJson(b)
const isOurs = (entry: Entry, value: unknown) => entry.isOurs?.(value) ?? isSame(value, entry.value)
const valueAt = (text: string, path: readonly string[]) => dig(parseSettings(text), ...path)

function listAt(text: string, { path }: Entry): unknown[] {
  const list = valueAt(text, path)
  return Array.isArray(list) ? list : []
}

function containersOf({ path, inList }: Entry): string[][] {
  return path.map((_, index) => path.slice(0, index + 1)).slice(0, inList ? undefined : -1)
}

/** The containers and list values that exist before `connect`, which `disconnect` would otherwise take for ours. */
export function usersOwn(text: string, entries: readonly Entry[]): string[] {
  const settings = parseSettings(text)
  const containers = entries.flatMap(containersOf).filter((path) => dig(settings, ...path) !== undefined)
  const values = entries
    .filter((entry) => !entry.isOurs && listAt(text, entry).some((item) => isSame(item, entry.value)))
    .map(({ path, value }) => [...path, value])
  return [...new Set([...containers, ...values].map((path) => JSON.stringify(path)))]
}

export function withEntries(original: string, entries: readonly Entry[]): string {
  let text = original
  if (parse(text) === undefined && Object.keys(parseSettings(text)).length === 0) {
    const eol = lineEndingOf(text)
    text += `${text === "" || text.endsWith("\n") ? "" : eol}{}${eol}`
  }
  for (const entry of entries) {
    requireContainers(parseSettings(text), entry)
    text = entry.inList ? withItem(text, entry, entries) : withProperty(text, entry)
  }
  return text
}

/** Sets only our own keys, so that what the user or the client has added to the server, such as variables, stays. */
function withProperty(text: string, entry: Entry): string {
  const { path, value } = entry
  const present = valueAt(text, path)
  if (present === undefined) return set(text, path, value)
  if (!isOurs(entry, present)) throw new Error("it has a server called earshot that connect didn't write")
  if (!isRecord(value)) return set(text, path, value)
  return Object.entries(value).reduce((changed, [key, part]) => set(changed, [...path, key], part), text)
}

function withItem(text: string, entry: Entry, entries: readonly Entry[]): string {
  const { path, value } = entry
  if (valueAt(text, path) === undefined) return set(text, path, [value])
  const list = listAt(text, entry)
  if (list.some((item) => isSame(ourPartOf(item, entry), value))) return text

  const isWanted = (part: unknown) => entries.some((other) => isSame(other.path, path) && isSame(part, other.value))
  const outdated = list.findIndex((item) => ourPartOf(item, entry) !== undefined && !isWanted(ourPartOf(item, entry)))
  if (outdated < 0) return append(text, path, value)
  // A client may trust hooks by their position, so another install's hook is replaced in place.
  if (isOurs(entry, list[outdated])) return replace(text, [...path, outdated], value)
  return append(ourPathsIn(list[outdated], entry, outdated).reduceRight(remove, text), path, value)
}

/** Also creates any missing parent objects. */
function set(text: string, path: readonly string[], value: unknown): string {
  const present = valueAt(text, path)
  if (present !== undefined) return isSame(present, value) ? text : replace(text, path, value)
  const [parent, key = ""] = [path.slice(0, -1), path.at(-1)]
  return valueAt(text, parent) === undefined ? set(text, parent, { [key]: value }) : append(text, parent, value, key)
}

/** A group may be only partly ours, since a client's own menu adds the user's hooks to an existing group. */
function ourHooksIn(group: unknown, entry: Entry): [index: number, hook: unknown][] {
  const hooks = dig(group, "hooks")
  return Array.isArray(hooks) ? [...hooks.entries()].filter(([, hook]) => entry.isOurs?.({ hooks: [hook] })) : []
}

function ourPartOf(item: unknown, entry: Entry): unknown {
  if (isOurs(entry, item)) return item
  const hooks = ourHooksIn(item, entry).map(([, hook]) => hook)
  return isRecord(item) && hooks.length > 0 ? { ...item, hooks } : undefined
}

/** The paths of what is ours in one item of the entry's list. */
function ourPathsIn(item: unknown, entry: Entry, index: number): Path[] {
  const path = [...entry.path, index]
  return isOurs(entry, item) ? [path] : ourHooksIn(item, entry).map(([inner]) => [...path, "hooks", inner])
}

function requireContainers(settings: unknown, entry: Entry): void {
  for (const path of containersOf(entry)) {
    const value = dig(settings, ...path)
    const mustBeList = path.length === entry.path.length
    if (value === undefined || (mustBeList ? Array.isArray(value) : isRecord(value))) continue
    throw new Error(`${path.join(".")} in it is not ${mustBeList ? "a list" : "an object"}`)
  }
}

export function withoutEntries(original: string, entries: readonly Entry[], own: readonly string[]): string {
  const isUsersOwn = (path: unknown[]) => own.includes(JSON.stringify(path))
  let text = original
  for (const entry of entries) {
    if (!entry.inList) text = isOurs(entry, valueAt(text, entry.path)) ? remove(text, entry.path) : text
    else if (!isUsersOwn([...entry.path, entry.value]))
      text = listAt(text, entry)
        .flatMap((item, index) => ourPathsIn(item, entry, index))
        .reduceRight(remove, text)
  }
  if (text === original) return text
  for (const path of entries.flatMap(containersOf).sort((a, b) => b.length - a.length)) {
    const value = valueAt(text, path)
    if ((isSame(value, {}) || isSame(value, [])) && !isUsersOwn(path)) text = remove(text, path)
  }
  return text
}
