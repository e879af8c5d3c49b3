import { openLibrary } from "./native.js"

/** Zero for none. */
export type Handle = number | bigint

/** The Win32 calls of the same names. They return 0 on failure, apart from the last, for which that is success. */
interface Kernel {
  openProcess(access: number, inherits: 0, pid: number): Handle
  closeHandle(handle: Handle): number
  waitForSingleObject(handle: Handle, milliseconds: number): number
  getProcessTimes(process: Handle, created: Buffer, exited: Buffer, kernel: Buffer, user: Buffer): number
  readProcessMemory(process: Handle, address: bigint, into: Buffer, size: number, read: null): number
  duplicateHandle(from: Handle, handle: bigint, to: Handle, into: Buffer, access: 0, inherits: 0, how: number): number
  getFileType(handle: Handle): number
  createToolhelp32Snapshot(flags: number, pid: 0): Handle
  process32First(snapshot: Handle, entry: Buffer): number
  process32Next(snapshot: Handle, entry: Buffer): number
  queryInformationProcess(process: Handle, kind: number, into: Buffer, size: number, written: null): number
}

let kernel: Kernel | undefined

export function loadKernel(): Kernel {
  if (kernel) return kernel
  const bind = openLibrary("kernel32.dll")
  kernel = {
    openProcess: bind("intptr_t OpenProcess(uint32_t, int, uint32_t)"),
    closeHandle: bind("int CloseHandle(intptr_t)"),
    waitForSingleObject: bind("uint32_t WaitForSingleObject(intptr_t, uint32_t)"),
    getProcessTimes: bind("int GetProcessTimes(intptr_t, void *, void *, void *, void *)"),
    readProcessMemory: bind("int ReadProcessMemory(intptr_t, uint64_t, void *, size_t, void *)"),
    duplicateHandle: bind("int DuplicateHandle(intptr_t, intptr_t, intptr_t, void *, uint32_t, int, uint32_t)"),
    getFileType: bind("uint32_t GetFileType(intptr_t)"),
    createToolhelp32Snapshot: bind("intptr_t CreateToolhelp32Snapshot(uint32_t, uint32_t)"),
    process32First: bind("int Process32FirstW(intptr_t, void *)"),
    process32Next: bind("int Process32NextW(intptr_t, void *)"),
    queryInformationProcess: openLibrary("ntdll.dll")(
      "int NtQueryInformationProcess(intptr_t, int, void *, uint32_t, void *)",
    ),
  }
  return kernel
}

/** Null if the process is gone, or may not be opened with these rights. */
export function withProcess<Result>(pid: number, access: number, work: (process: Handle) => Result): Result | null {
  const handle = loadKernel().openProcess(access, 0, pid)
  if (!handle) return null
  try {
    return work(handle)
  } finally {
    loadKernel().closeHandle(handle)
  }
}
