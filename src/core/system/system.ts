// What Linux, macOS and Windows each tell about processes. The rest of the source asks through ../processes.ts.

/** Identifies a process, even after its pid has been reused. */
export interface ProcessId {
  pid: number
  /** The start time, in the system's own format. */
  birth: string
}

export interface ProcessInfo extends ProcessId {
  parent: number
  argv: string[]
}

export interface ListedProcess {
  pid: number
  parent: number
  /** Null on Windows, which has no process groups. */
  group: number | null
}

/** Each answer is null or empty for a process that has ended, or that the system hides from this one. */
export interface System {
  processInfo(pid: number): ProcessInfo | null
  /** As in `processInfo`, but cheaper. */
  birthOf(pid: number): string | null
  /** Milliseconds since 1970. */
  timeOfBirth(birth: string): number
  listProcesses(): ListedProcess[]
  /** The processes whose own program has this name. An interpreter that runs a script of this name is not one. */
  processesCalled(name: string): ProcessInfo[]
  /** The names by which a user may have started the program or script at this path. */
  commandNames(path: string): string[]
  workingFolderOf(pid: number): string | null
  environmentOf(pid: number): Record<string, string> | null
  openFilesOf(pid: number): string[]
  /** Whether its input is something other than a terminal, such as a pipe. */
  lacksTerminal(pid: number): boolean
  /** Missing on Windows, where a terminal is no device. */
  terminals?: {
    /** The path of the process's standard input. */
    inputOf(pid: number): string | null
    /** Whether it is in its terminal's foreground, and not suspended. */
    isInForeground(pid: number): boolean
  }
  /** Whether all its threads have exited. Only for a system on which nobody may ever collect such a process. */
  isZombie?(pid: number): boolean
  /** Tells apart the containers of one host, each of which counts its processes for itself. */
  pidNamespace?(): string
  /** This process's arguments, as bytes that Node has not decoded. */
  rawArguments?(): Uint8Array | null
}
