import { existsSync, mkdirSync, rmSync } from "node:fs"
import { join, relative, sep } from "node:path"
import { orNull } from "../../../core/errors.js"
import { askGit } from "../../local/ask-git.js"
import { findRepository, realPathOf, type TeamLocation, worktreesOf } from "../../local/location.js"
import { repositoryOfWorktree } from "../../local/repositories.js"
import type { Adapter, Environment } from "../adapter.js"
import { markersFolder } from "../marker-paths.js"
import type { SetupContext, SetupProblem } from "./client-setup.js"
import { readIfExists, replaceFile } from "./disk.js"
import type { SettingsEdit } from "./edit.js"
import { type ConnectRecord, formerRootOf, movedRecord, readRecord, recordPathOf } from "./record.js"
import { SETUPS } from "./registry.js"
import { applyPlan, isChange, type Plan, planConnect, planDisconnect } from "./settings-files.js"
import { Shims } from "./shims.js"

/** The installation in whichever of the team's repositories a worktree belongs to. */
export function installationAt(worktree: string, adapter: Adapter, team: TeamLocation, env: Environment): Installation {
  return new Installation(adapter, { root: repositoryOfWorktree(team, worktree).root, dir: team.dir }, env)
}

/**
 * Adds earshot to one client's settings, or removes it, across the worktrees of the repository at `location.root`. Each
 * change is planned first, so that a file that can't be edited stops it before any is written. What is needed to undo
 * it goes into a record.
 */
export class Installation {
  /** One for each worktree. */
  readonly sites: SetupContext[]
  readonly shims: Shims
  private readonly main: SetupContext
  private readonly recordPath: string

  constructor(
    readonly adapter: Adapter,
    private readonly location: TeamLocation,
    env: Environment,
  ) {
    this.shims = new Shims(env)
    const { command } = this.shims
    const afterToolPrefix = this.shims.afterTool(join(markersFolder(location.dir), adapter.name))
    this.main = { client: adapter.name, root: location.root, worktree: location.root, env, command, afterToolPrefix }
    this.sites = worktreesOf(location.root).map((worktree) => ({ ...this.main, worktree }))
    this.recordPath = recordPathOf(location, adapter.name)
  }

  /** Whether anything of earshot's is in the client's settings. */
  get isConnected(): boolean {
    const record = orNull(() => this.record()) ?? {}
    // Where a hook line can't be written, only this client's own `connect` must fail.
    const edits = orNull(() => this.edits(this.sites))
    if (!edits) return Object.keys(record).length > 0
    return edits.some((edit) => {
      try {
        return isChange(planDisconnect(edit, this.adapter.name, record[edit.file]))
      } catch {
        return record[edit.file] !== undefined
      }
    })
  }

  async findProblems(site: SetupContext): Promise<SetupProblem[]> {
    return ((await SETUPS[this.adapter.name].checkSetup?.(site)) ?? []).filter((problem) => typeof problem === "object")
  }

  /** Throws if a file can't be edited. */
  planConnect(sites = this.sites): Plan[] {
    const record = this.record()
    return this.edits(sites).map((edit) => planConnect(edit, this.adapter.name, record[edit.file]))
  }

  planDisconnect(sites = this.sites): Plan[] {
    const record = this.record()
    return this.edits(sites).map((edit) =>
      planDisconnect(edit, this.adapter.name, record[edit.file], () => this.likelyCreated(edit)),
    )
  }

  /** Applies the plans, and returns a function that reverts them. */
  connect(plans: readonly Plan[]): () => void {
    this.shims.write()
    const changes = plans.filter(isChange)
    if (changes.length === 0) return () => {}
    const recordBefore = readIfExists(this.recordPath)
    const record = { ...this.record(), ...Object.fromEntries(changes.map(({ edit, undo }) => [edit.file, undo])) }
    mkdirSync(this.location.dir, { recursive: true, mode: 0o700 })
    replaceFile(this.recordPath, JSON.stringify(record))
    applyAll(changes)
    return () => {
      revert(changes)
      if (recordBefore === null) rmSync(this.recordPath, { force: true })
      else replaceFile(this.recordPath, recordBefore)
    }
  }

  disconnect(plans: readonly Plan[]): void {
    applyAll(plans)
    rmSync(this.recordPath, { force: true })
  }

  /** Updates the settings after the team's folder has moved. Returns whether that changed anything. */
  reconnect(): boolean {
    // A session keeps running its hooks for a while after `disconnect`.
    if (!this.isConnected) return false
    this.removeFormerEntries()
    const plans = this.planConnect()
    this.connect(plans)
    return plans.some(isChange)
  }

  /** After a move, removes the entries that the user's global settings still hold for the old folder. */
  removeFormerEntries(): void {
    const root = this.formerRoot()
    if (root === undefined || existsSync(root)) return
    const record = this.record()
    const edits = SETUPS[this.adapter.name].settingsEdits({ ...this.main, root, worktree: root })
    const outside = edits.filter(({ file }) => !file.startsWith(root + sep))
    applyAll(outside.map((edit) => planDisconnect(edit, this.adapter.name, record[edit.file])))
  }

  /** A file that git tracks would carry this machine's paths into a commit. */
  isTracked(file: string): boolean {
    const cwd = this.worktreeOf(file)
    return cwd !== undefined && askGit(cwd, "ls-files", "--error-unmatch", "--", file).status === 0
  }

  private worktreeOf(file: string): string | undefined {
    const holding = this.sites.map(({ worktree }) => worktree).filter((worktree) => file.startsWith(worktree + sep))
    return holding.sort((a, b) => b.length - a.length)[0]
  }

  /** Stands in for a lost record: an untracked file that holds only our entries, and its empty folders, were ours. */
  private likelyCreated({ file, ...edit }: SettingsEdit): string | null {
    if ("lines" in edit || this.isTracked(file)) return null
    const worktree = this.worktreeOf(file)
    return worktree ? join(worktree, relative(worktree, file).split(sep)[0] ?? "") : file
  }

  private edits(sites: readonly SetupContext[]): SettingsEdit[] {
    // Worktrees may share a file, also through a link.
    const byFile = new Map<string, SettingsEdit>()
    for (const edit of sites.flatMap((site) => SETUPS[this.adapter.name].settingsEdits(site)))
      if (!byFile.has(realPathOf(edit.file))) byFile.set(realPathOf(edit.file), edit)
    const edits = [...byFile.values()]
    const { root } = this.location
    const commonDir = findRepository(root)?.commonDir
    if (!commonDir) return edits
    const lines = this.filesInRoot().map((file) => `/${relative(root, file).replaceAll(sep, "/")}`)
    return [...edits, { file: join(commonDir, "info", "exclude"), what: "keeps these out of commits", lines }]
  }

  private filesInRoot(): string[] {
    const files = SETUPS[this.adapter.name].settingsEdits(this.main).map(({ file }) => file)
    return files.filter((file) => file.startsWith(this.location.root + sep))
  }

  private record(): ConnectRecord {
    const [record, former] = [readRecord(this.recordPath), this.formerRoot()]
    return former === undefined ? record : movedRecord(record, former, this.location.root)
  }

  private formerRoot(): string | undefined {
    const [file] = this.filesInRoot()
    const former = file && formerRootOf(readRecord(this.recordPath), this.location.root, file)
    return this.sites.some(({ worktree }) => worktree === former) ? undefined : former
  }
}

/** Applies all the plans or none, so that a client is never left with hooks and no server. */
function applyAll(plans: readonly Plan[]): void {
  const done: Plan[] = []
  try {
    for (const plan of plans) {
      applyPlan(plan)
      done.push(plan)
    }
  } catch (cause) {
    revert(done)
    throw cause
  }
}

function revert(done: readonly Plan[]): void {
  for (const plan of done.toReversed()) applyPlan({ ...plan, before: plan.after, after: plan.before })
}
