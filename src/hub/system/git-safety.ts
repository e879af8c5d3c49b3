import type { Environment } from "../../core/environment.js"

// The hub runs git outside any sandbox, in folders that a sandboxed agent can write. git runs programs that its config
// names, and an agent can plant a config, or edit a script that the user's own config names. So all those are off.

const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|CONFIG|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|(GRAFT|SHALLOW)_FILE|\w+_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF)$/

const SETTINGS = ["core.hooksPath=/dev/null", "core.fsmonitor=", "log.showSignature=false", "submodule.recurse=false"]

// To see whether a submodule has edits, git runs itself in there, with that repository's config.
const NO_SUBMODULE_EDITS = "--ignore-submodules=dirty"
const NO_DIFF_DRIVERS = ["--no-ext-diff", "--no-textconv"]
const OPTIONS: Record<string, string[]> = {
  status: [NO_SUBMODULE_EDITS],
  diff: [NO_SUBMODULE_EDITS, ...NO_DIFF_DRIVERS],
  "diff-files": [NO_SUBMODULE_EDITS],
  "diff-index": [NO_SUBMODULE_EDITS],
  log: NO_DIFF_DRIVERS,
  show: NO_DIFF_DRIVERS,
}

/** These read no file of a worktree and merge nothing. */
const WITHOUT_DRIVERS =
  /^(rev-parse|rev-list|merge-base|for-each-ref|check-ref-format|symbolic-ref|branch|log|diff-tree|config)$/

/** Drivers that run nothing from a worktree, and without which files would look changed. */
const HARMLESS_DRIVER =
  /^(true|cat|git-lfs (clean|smudge|filter-process)( --skip| --| %f)*|"?git-crypt"? (clean|smudge))$/

export const LIST_DRIVERS = [
  "config",
  "--null",
  "--get-regexp",
  "^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver)$",
]

/** A hub that was started from a git hook has variables that name that hook's repository and index. */
export function withoutRepositoryVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)))
}

/** Switches off all that has a fixed name. Filters and merge drivers have any name, and need `driverOverrides`. */
export function withoutPrograms(args: string[]): { args: string[]; env: Environment; mayRunDrivers: boolean } {
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""))
  const command = args[at] ?? ""
  const settings = SETTINGS.flatMap((setting) => ["-c", setting])
  return {
    args: [...settings, ...args.toSpliced(at + 1, 0, ...(OPTIONS[command] ?? []))],
    // A partial clone would fetch what it lacks, through whatever program its remote names.
    env: { GIT_ALLOW_PROTOCOL: "" },
    mayRunDrivers: !WITHOUT_DRIVERS.test(command),
  }
}

/** The settings that switch off the drivers in the output of `LIST_DRIVERS`. */
export function driverOverrides(listing: string): [string, string][] {
  return listing.split("\0").flatMap((entry): [string, string][] => {
    const [, section, name, field, command = ""] = /^(\w+)\.([^\n]*)\.(\w+)\n(.*)$/s.exec(entry) ?? []
    if (!section || HARMLESS_DRIVER.test(command)) return []
    if (section === "merge") return [[`merge.${name}.driver`, "git merge-file %A %O %B"]]
    return [
      [`filter.${name}.${field}`, ""],
      [`filter.${name}.required`, "false"],
    ]
  })
}

/** As variables, since `-c` can't name a key that has `=` in it. */
export function withConfig(env: Environment, settings: [string, string][]): Environment {
  const first = Number(env.GIT_CONFIG_COUNT) || 0
  const added = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ])
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) }
}
