import { openLibrary } from "./native.js"

/** The calls of libproc.h and sysctl(3). Those of libproc return the number of bytes written, and 0 on failure. */
export interface Kernel {
  listPids(type: number, typeInfo: number, into: Buffer | null, size: number): number
  pidInfo(pid: number, flavor: number, arg: number, into: Buffer | null, size: number): number
  pidFdInfo(pid: number, fd: number, flavor: number, into: Buffer, size: number): number
  /** Returns 0 on success. `size` holds a 64-bit number, which the call replaces. */
  sysctl(name: Int32Array, length: number, into: Buffer | null, size: Buffer, value: null, valueSize: 0): number
}

let kernel: Kernel | undefined

export function loadKernel(): Kernel {
  kernel ??= bindKernel("/usr/lib/libSystem.B.dylib")
  return kernel
}

export function bindKernel(library: string): Kernel {
  const bind = openLibrary(library)
  return {
    listPids: bind("int proc_listpids(uint32_t, uint32_t, void *, int)"),
    pidInfo: bind("int proc_pidinfo(int, int, uint64_t, void *, int)"),
    pidFdInfo: bind("int proc_pidfdinfo(int, int, int, void *, int)"),
    sysctl: bind("int sysctl(void *, unsigned int, void *, void *, void *, size_t)"),
  }
}
