import { readFileSync, realpathSync } from "node:fs"
import { win32 } from "node:path"
import { orNull } from "../errors.js"
import type { ProcessInfo, System } from "./system.js"
import { variablesIn } from "./unix.js"
import { type Handle, loadKernel as kernel, withProcess } from "./windows-kernel.js"

// Windows keeps a process's command line, folder and variables in that process's own memory, in its
// RTL_USER_PROCESS_PARAMETERS. The offsets are those of 64-bit Windows, and are the same on Intel and Arm.

const ACCESS = { query: 0x1000, readMemory: 0x10, copyHandles: 0x40, wait: 0x10_0000 }
const BASIC_INFO = { kind: 0, size: 48, environmentBlock: 8, parent: 40 }
const PARAMETERS = {
  pointer: 0x20n,
  size: 0x3f8,
  input: 0x20,
  folder: 0x38,
  commandLine: 0x70,
  variables: 0x80,
  length: 0x3f0,
}
const SNAPSHOT_ENTRY = { flags: 2, size: 568, pid: 8, parent: 32, file: 44 }
const STILL_RUNNING = 0x102
const [THIS_PROCESS, SAME_ACCESS] = [-1, 2]
const FILE_TYPE = { disk: 1, pipe: 3 }
/** Windows counts in tenths of a microsecond since 1601. */
const MILLISECONDS_BEFORE_1970 = 11_644_473_600_000

function birthOf(pid: number): string | null {
  return withProcess(pid, ACCESS.query | ACCESS.wait, (process) => {
    // A process that has ended can be opened for as long as anyone has a handle on it.
    if (kernel().waitForSingleObject(process, 0) !== STILL_RUNNING) return null
    const [created, unused] = [Buffer.alloc(8), Buffer.alloc(8)]
    return kernel().getProcessTimes(process, created, unused, unused, unused) ? String(created.readBigUInt64LE()) : null
  })
}

function basicInfoOf(process: Handle): Buffer | null {
  const info = Buffer.alloc(BASIC_INFO.size)
  return kernel().queryInformationProcess(process, BASIC_INFO.kind, info, info.length, null) === 0 ? info : null
}

/** Zero if the parent has ended. A process keeps its parent's pid, which a younger process may have by now. */
function livingParent(parent: number, birthOfChild: string | null): number {
  const birth = birthOf(parent)
  return birth && birthOfChild && BigInt(birth) <= BigInt(birthOfChild) ? parent : 0
}

function readMemory(process: Handle, address: bigint | undefined, size: number): Buffer | undefined {
  const bytes = Buffer.alloc(size)
  return address && kernel().readProcessMemory(process, address, bytes, size, null) ? bytes : undefined
}

function parametersOf(process: Handle): Buffer | undefined {
  const block = basicInfoOf(process)?.readBigUInt64LE(BASIC_INFO.environmentBlock)
  const address = readMemory(process, block && block + PARAMETERS.pointer, 8)?.readBigUInt64LE()
  return readMemory(process, address, PARAMETERS.size)
}

function parameterOf(pid: number, field: "folder" | "commandLine" | "variables"): string | null {
  return withProcess(pid, ACCESS.query | ACCESS.readMemory, (process) => {
    const [parameters, at] = [parametersOf(process), PARAMETERS[field]]
    if (!parameters) return null
    // The other two are each a UNICODE_STRING, which has its length in front of its address.
    const text =
      field === "variables"
        ? readMemory(process, parameters.readBigUInt64LE(at), parameters.readUInt32LE(PARAMETERS.length))
        : readMemory(process, parameters.readBigUInt64LE(at + 8), parameters.readUInt16LE(at))
    return text?.toString("utf16le") ?? null
  })
}

/** False in any doubt, since a window that is taken for a headless run is never woken. */
function lacksTerminal(pid: number): boolean {
  const type = withProcess(pid, ACCESS.query | ACCESS.readMemory | ACCESS.copyHandles, (process) => {
    const [input, copy] = [parametersOf(process)?.readBigInt64LE(PARAMETERS.input), Buffer.alloc(8)]
    if (!input || !kernel().duplicateHandle(process, input, THIS_PROCESS, copy, 0, 0, SAME_ACCESS)) return null
    const found = kernel().getFileType(copy.readBigInt64LE())
    kernel().closeHandle(copy.readBigInt64LE())
    return found
  })
  return type === FILE_TYPE.disk || type === FILE_TYPE.pipe
}

function processInfo(pid: number): ProcessInfo | null {
  const birth = birthOf(pid)
  if (!birth) return null
  const parent = withProcess(pid, ACCESS.query, basicInfoOf)?.readUInt32LE(BASIC_INFO.parent) ?? 0
  const argv = splitCommandLine(parameterOf(pid, "commandLine") ?? "")
  return { pid, birth, parent: livingParent(parent, birth), argv }
}

function snapshot(): { pid: number; parent: number; file: string }[] {
  const { createToolhelp32Snapshot, process32First, process32Next, closeHandle } = kernel()
  const [handle, entry] = [createToolhelp32Snapshot(SNAPSHOT_ENTRY.flags, 0), Buffer.alloc(SNAPSHOT_ENTRY.size)]
  entry.writeUInt32LE(entry.length)
  const found = []
  for (let hasMore = process32First(handle, entry); hasMore; hasMore = process32Next(handle, entry)) {
    const [file = ""] = entry.toString("utf16le", SNAPSHOT_ENTRY.file).split("\0", 1)
    found.push({ pid: entry.readUInt32LE(SNAPSHOT_ENTRY.pid), parent: entry.readUInt32LE(SNAPSHOT_ENTRY.parent), file })
  }
  closeHandle(handle)
  return found
}

/** By the rules of Microsoft's C runtime: backslashes escape only before a quote, and "" in quotes is one quote. */
export function splitCommandLine(line: string): string[] {
  const [whole = "", program = ""] = /^((?:"[^"]*"?|[^ \t"])*)/.exec(line) ?? []
  const words = program ? [program.replaceAll('"', "")] : []
  const rest = line.slice(whole.length)
  for (const [word] of rest.matchAll(/(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^ \t"])+/g)) {
    let isQuoted = false
    const unquote = (_: string, backslashes: string, quotes: string) => {
      let text = "\\".repeat(backslashes.length >> 1) + '"'.repeat(backslashes.length % 2)
      for (let left = quotes.length - (backslashes.length % 2); left > 0; left--) {
        if (!isQuoted || left === 1) isQuoted = !isQuoted
        else [text, left] = [`${text}"`, left - 1]
      }
      return text
    }
    words.push(word.replace(/(\\*)("+)/g, unquote))
  }
  return words
}

/** npm's .cmd shim starts a script by its own path, such as dist/cli.js. Only its package says what the command is. */
export function commandNames(path: string): string[] {
  const own = win32
    .basename(path)
    .toLowerCase()
    .replace(/\.(exe|[cm]?js)$/, "")
  const [, folder, name = "", file = ""] =
    /^(.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?([^\\/]+))[\\/](.+\.[cm]?js)$/.exec(path) ?? []
  const bin = folder && orNull(() => JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).bin)
  const commands = Object.entries(typeof bin === "string" ? { [name]: bin } : bin || {})
  const isThisFile = (target: unknown) => win32.normalize(String(target)) === win32.normalize(file)
  return [own, ...commands.flatMap(([command, target]) => (isThisFile(target) ? [command] : []))]
}

export const windows: System = {
  processInfo,
  birthOf,
  timeOfBirth: (birth) => Number(birth) / 10_000 - MILLISECONDS_BEFORE_1970,

  listProcesses: () =>
    snapshot().map(({ pid, parent }) => ({ pid, parent: livingParent(parent, birthOf(pid)), group: null })),
  processesCalled: (name) =>
    snapshot()
      .filter(({ file }) => commandNames(file).includes(name))
      .flatMap(({ pid }) => processInfo(pid) ?? []),
  commandNames,

  workingFolderOf(pid) {
    // The folder is kept as it was typed, in any letter case and with a backslash at its end.
    const folder = parameterOf(pid, "folder")
    return folder && orNull(() => realpathSync.native(folder))
  },
  environmentOf(pid) {
    const [block] = parameterOf(pid, "variables")?.split("\0\0", 1) ?? []
    // Windows ignores the case of a name, and an object doesn't.
    const entries = block?.split("\0").map((entry) => entry.replace(/^[^=]*/, (name) => name.toUpperCase()))
    return entries ? variablesIn(entries) : null
  },
  // Windows has no documented way to list them.
  openFilesOf: () => [],
  lacksTerminal,
}
