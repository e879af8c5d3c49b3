import koffi from "koffi"
import { expect, test } from "vitest"
import { isWithoutTerminal } from "../../shared/clients/adapters/codex-windows.js"
import { macosOn } from "./macos.js"
import type { Kernel } from "./macos-kernel.js"

// A stand-in for the kernel, which answers and refuses as xnu's proc_info.c and kern_sysctl.c do. Its structures have
// the fields of sys/proc_info.h, laid out by C's rules. On a Mac, ../processes.test.ts asks the real kernel.

const fields = (type: unknown, names: string) => Object.fromEntries(names.split(" ").map((name) => [name, type]))
const chars = (length: number) => koffi.array("char", length)
const bsdInfo = koffi.struct({
  ...fields("uint32_t", "flags status xstatus pid ppid uid gid ruid rgid svuid svgid rfu"),
  comm: chars(16),
  name: chars(32),
  ...fields("uint32_t", "nfiles pgid pjobc tdev tpgid nice"),
  ...fields("uint64_t", "start_tvsec start_tvusec"),
})
const stat = koffi.struct({
  dev: "uint32_t",
  ...fields("uint16_t", "mode nlink"),
  ino: "uint64_t",
  ...fields("uint32_t", "uid gid"),
  ...fields("int64_t", "atime atimensec mtime mtimensec ctime ctimensec birthtime birthtimensec size blocks"),
  ...fields("uint32_t", "blksize flags gen rdev"),
  qspare: koffi.array("int64_t", 2),
})
const vnode = koffi.struct({ stat, ...fields("int", "type pad"), fsid: koffi.array("int32_t", 2) })
const vnodePath = koffi.struct({ vnode, path: chars(1024) })
const folders = koffi.struct({ cdir: vnodePath, rdir: vnodePath })
const fileInfo = koffi.struct({
  ...fields("uint32_t", "openflags status"),
  offset: "int64_t",
  ...fields("uint32_t", "type guardflags"),
})
const fileWithPath = koffi.struct({ pfi: fileInfo, pvip: vnodePath })

const [SRUN, SSTOP, SZOMB] = [2, 4, 5]
const KERNELS_OWN = ["", "", "", "ptr_munge=", "main_stack=", "executable_file=0x1a01000011,0x8f2", "th_port=0x103"]

const described = (pid: number, more = {}) => ({
  ...{ pid, ppid: 1, pgid: pid, tpgid: pid, status: SRUN, start_tvsec: 1_790_000_000, start_tvusec: 250_000 },
  ...{ path: "/bin/zsh", argv: ["-zsh"], env: ["HOME=/Users/zoë"], cwd: "/Users/zoë/my app" },
  /** Null stands for a socket. */
  files: ["/dev/ttys003"] as (string | null)[],
  ...{ isOthers: false, isRestricted: false },
  ...more,
})

function macWith(...processes: ReturnType<typeof described>[]) {
  const visible = (pid: number) => processes.find((one) => one.pid === pid && !one.isOthers && one.status !== SZOMB)
  const giveStruct = (into: Buffer, size: number, type, value: object) => {
    if (size < koffi.sizeof(type)) return 0
    koffi.encode(into, type, value)
    return koffi.sizeof(type)
  }
  const giveList = (into: Buffer | null, size: number, numbers: number[]) =>
    into ? Buffer.from(Int32Array.from(numbers).buffer).copy(into, 0, 0, size) : (numbers.length + 20) * 4
  const kernel: Kernel = {
    listPids: (type, _, into, size) => (type === 1 ? giveList(into, size, [...processes.map(({ pid }) => pid), 0]) : 0),
    pidInfo(pid, flavor, _, into, size) {
      const found = visible(pid)
      if (!found) return 0
      const files = found.files.flatMap((path, fd) => [fd, path === null ? 2 : 1])
      if (flavor === 1) return giveList(into, size, files)
      if (flavor === 3) return giveStruct(into, size, bsdInfo, found)
      return flavor === 9 ? giveStruct(into, size, folders, { cdir: { path: found.cwd } }) : 0
    },
    pidFdInfo(pid, fd, flavor, into, size) {
      const path = visible(pid)?.files[fd]
      return path && flavor === 2 ? giveStruct(into, size, fileWithPath, { pvip: { path } }) : 0
    },
    sysctl([top, second, pid], length, into, size) {
      const found = top === 1 && second === 49 && length === 3 && visible(pid)
      if (!found) return -1
      const path = Buffer.from(`${found.path}\0`)
      const strings = [...found.argv, ...(found.isRestricted ? [] : [...found.env, ...KERNELS_OWN])]
      const bytes = Buffer.concat([
        Buffer.from(Int32Array.of(found.argv.length).buffer),
        Buffer.concat([path], Math.ceil(path.length / 8) * 8),
        Buffer.from(`${strings.join("\0")}\0`),
      ])
      if (into && size.readBigUInt64LE() < bytes.length) return -1
      size.writeBigUInt64LE(BigInt(into ? bytes.copy(into) : Math.ceil(bytes.length / 4) * 4))
      return 0
    },
  }
  return macosOn(() => kernel)
}

test("Codex from npm or Homebrew is one window, and a prompt is one argument", () => {
  const native = "/opt/homebrew/lib/node_modules/@openai/codex/vendor/aarch64-apple-darwin/bin/codex"
  const mac = macWith(
    described(10, { path: "/opt/homebrew/bin/node", argv: ["node", "/opt/homebrew/bin/codex", "review my change"] }),
    described(11, { ppid: 10, path: native, argv: [native, "review my change"] }),
    described(12, { comm: "codex-aarch64-a", path: "/opt/homebrew/bin/codex", argv: ["codex", "review"] }),
  )
  const found = mac.processesCalled("codex")
  expect(found.map(({ pid, parent, argv }) => [pid, parent, isWithoutTerminal(argv.slice(1))])).toEqual([
    [11, 10, false],
    [12, 1, true],
  ])
})

test("arguments and variables are told apart, whatever they hold", () => {
  const argv = ["/Applications/My App/tool", "", "A=b", "two\nlines", "日本語"]
  const mac = macWith(described(10, { argv, env: ["EARSHOT_AS=tess", "NOTE=a=b c", "EMPTY="] }))
  expect(mac.processInfo(10).argv).toEqual(argv)
  expect(mac.environmentOf(10)).toEqual({ EARSHOT_AS: "tess", NOTE: "a=b c", EMPTY: "" })
})

test("a title that has replaced the arguments leaves the variables whole", () => {
  // The count of arguments stays 3, and the bytes that they took are now zeros.
  const mac = macWith(described(10, { argv: ["earshot run", "", ""], env: ["", "", "", "", "TMUX_PANE=%1"] }))
  expect([mac.processInfo(10).argv, mac.environmentOf(10)]).toEqual([["earshot run"], { TMUX_PANE: "%1" }])
})

test("a protected program's variables are unknown, not empty", () => {
  const mac = macWith(described(10, { isRestricted: true }))
  expect([mac.processInfo(10).argv, mac.environmentOf(10)]).toEqual([["-zsh"], null])
})

test("a pid that is reused within the same second has another birth", () => {
  const [first, second] = [250_000, 250_001].map((start_tvusec) => macWith(described(10, { start_tvusec })))
  expect(first.birthOf(10)).not.toBe(second.birthOf(10))
  expect(first.timeOfBirth(first.processInfo(10).birth)).toBe(1_790_000_000_250)
})

test("a zombie, another user's process and one that is gone are not shown", () => {
  const mac = macWith(described(10, { status: SZOMB }), described(11, { isOthers: true }), described(13, { pgid: 7 }))
  for (const pid of [10, 11, 12]) {
    expect([mac.processInfo(pid), mac.workingFolderOf(pid), mac.environmentOf(pid)]).toEqual([null, null, null])
    expect(mac.openFilesOf(pid)).toEqual([])
  }
  expect(mac.listProcesses()).toEqual([{ pid: 13, parent: 1, group: 7 }])
})

test("the folder, the files and the terminal", () => {
  const mac = macWith(
    described(10, { files: ["/dev/ttys003", null, "/Users/zoë/.codex/thread-writer-locks/a.lock"] }),
    described(11, { status: SSTOP }),
    described(12, { tpgid: 10, files: [null] }),
  )
  expect(mac.workingFolderOf(10)).toBe("/Users/zoë/my app")
  expect(mac.openFilesOf(10)).toEqual(["/dev/ttys003", "/Users/zoë/.codex/thread-writer-locks/a.lock"])
  expect(mac.terminals.inputOf(10)).toBe("/dev/ttys003")
  expect([10, 12].map(mac.lacksTerminal)).toEqual([false, true])
  expect([10, 11, 12].map(mac.terminals.isInForeground)).toEqual([true, false, false])
})
