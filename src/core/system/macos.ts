import type { Kernel } from "./macos-kernel.js"
import type { ProcessInfo, System } from "./system.js"
import { commandNames, isTerminal, variablesIn } from "./unix.js"

// macOS is asked as its own ps and lsof ask it. The numbers are those of sys/proc_info.h and sys/sysctl.h in Apple's
// xnu, and are the same on Intel and Arm. Only the user's own processes are shown.

const ALL_PIDS = 1
const LIST_FDS = 1
const VNODE = 1
const STOPPED = 4
const KERN_PROCARGS2 = [1, 49]
/** For each structure, the flavor that asks for it, its size, and the offsets of its fields. */
const BSD_INFO = { flavor: 3, size: 136, status: 4, parent: 16, group: 100, foreground: 112, seconds: 120, micros: 128 }
const FOLDER_INFO = { flavor: 9, size: 2352, path: 152 }
const FILE_INFO = { flavor: 2, size: 1200, path: 176 }

/** The kernel puts strings of its own behind the variables, with nothing to mark where they begin. */
const KERNEL_STRING =
  /^(pfz|stack_guard|malloc_entropy|ptr_munge|main_stack|executable_(file|cdhash|boothash)|dyld_(file|flags)|arm64e_abi|ptrauth_disabled|security_config|th_port|subsystem_root_path|vm_force_4k_pages|HardenedRuntime|MallocExperiment)=/

export function macosOn(kernel: () => Kernel): System {
  function structOf(pid: number, { flavor, size }: { flavor: number; size: number }): Buffer | null {
    const bytes = Buffer.alloc(size)
    return kernel().pidInfo(pid, flavor, 0, bytes, size) === size ? bytes : null
  }

  /** Null for a zombie too. */
  function statusOf(pid: number) {
    const info = structOf(pid, BSD_INFO)
    if (!info) return null
    return {
      isStopped: info.readUInt32LE(BSD_INFO.status) === STOPPED,
      parent: info.readUInt32LE(BSD_INFO.parent),
      group: info.readUInt32LE(BSD_INFO.group),
      foreground: info.readUInt32LE(BSD_INFO.foreground),
      birth: String(info.readBigUInt64LE(BSD_INFO.seconds) * 1_000_000n + info.readBigUInt64LE(BSD_INFO.micros)),
    }
  }

  /** The kernel gives the count of arguments, the program's path, padding, and then arguments and variables. */
  function stringsOf(pid: number): { argv: string[]; variables: string[] } | null {
    const [name, size] = [Int32Array.of(...KERN_PROCARGS2, pid), Buffer.alloc(8)]
    const ask = (into: Buffer | null) => kernel().sysctl(name, name.length, into, size, null, 0) === 0
    const bytes = ask(null) && Buffer.alloc(size.readUInt32LE())
    if (!bytes || !ask(bytes) || size.readUInt32LE() < 4) return null
    const text = bytes.toString("utf8", 4, size.readUInt32LE())
    const strings = text.replace(/^[^\0]*\0+/, "").split("\0")
    const argv = strings.splice(0, bytes.readInt32LE())
    // A program that sets its title blanks the rest of its arguments.
    while (argv.at(-1) === "") argv.pop()
    return { argv, variables: strings.filter((entry) => entry && !KERNEL_STRING.test(entry)) }
  }

  function processInfo(pid: number): ProcessInfo | null {
    const status = statusOf(pid)
    return status && { pid, parent: status.parent, birth: status.birth, argv: stringsOf(pid)?.argv ?? [] }
  }

  function fileOf(pid: number, fd: number): string | null {
    const { flavor, size, path } = FILE_INFO
    const bytes = Buffer.alloc(size)
    return kernel().pidFdInfo(pid, fd, flavor, bytes, size) === size ? textAt(bytes, path) : null
  }

  const allPids = () => numbersFrom((into, size) => kernel().listPids(ALL_PIDS, 0, into, size)).filter(Boolean)

  return {
    processInfo,
    birthOf: (pid) => statusOf(pid)?.birth ?? null,
    timeOfBirth: (birth) => Number(birth) / 1000,

    listProcesses: () =>
      allPids().flatMap((pid) => {
        const status = statusOf(pid)
        return status ? { pid, parent: status.parent, group: status.group } : []
      }),
    // The kernel's own name for a process is that of the file behind a link, such as codex-aarch64-apple-darwin.
    processesCalled: (name) =>
      allPids()
        .flatMap((pid) => processInfo(pid) ?? [])
        .filter(({ argv: [program = ""] }) => commandNames(program).includes(name)),
    commandNames,

    workingFolderOf(pid) {
      const info = structOf(pid, FOLDER_INFO)
      return info && textAt(info, FOLDER_INFO.path)
    },
    environmentOf(pid) {
      // The variables of a program that Apple protects are left out.
      const variables = stringsOf(pid)?.variables
      return variables?.length ? variablesIn(variables) : null
    },
    openFilesOf(pid) {
      const pairs = numbersFrom((into, size) => kernel().pidInfo(pid, LIST_FDS, 0, into, size))
      const files = pairs.filter((_, index) => index % 2 === 0 && pairs[index + 1] === VNODE)
      return files.flatMap((fd) => fileOf(pid, fd) ?? [])
    },
    lacksTerminal: (pid) => !isTerminal(fileOf(pid, 0)),
    terminals: {
      inputOf: (pid) => fileOf(pid, 0),
      isInForeground(pid) {
        const status = statusOf(pid)
        return status !== null && !status.isStopped && status.group === status.foreground
      },
    },
  }
}

/** For a call that first tells how many bytes its list needs, with room for it to grow. */
function numbersFrom(ask: (into: Buffer | null, size: number) => number): number[] {
  const bytes = Buffer.alloc(ask(null, 0))
  const written = bytes.length && ask(bytes, bytes.length)
  return Array.from({ length: written / 4 }, (_, index) => bytes.readInt32LE(index * 4))
}

function textAt(bytes: Buffer, offset: number): string | null {
  return bytes.toString("utf8", offset).split("\0", 1)[0] || null
}
