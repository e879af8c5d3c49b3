import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, rmSync } from "node:fs"
import { join, relative, sep } from "node:path"
import { packagePath } from "../../../core/package.js"
import { findOnPath } from "../../../core/user-paths.js"
import { findRepository, realPathOf, type TeamLocation, worktreesOf } from "../../local/location.js"
import type { Adapter, Environment, SetupContext, SetupProblem } from "../adapter.js"
import { afterToolCommand } from "../marker-paths.js"
import { readIfExists, replaceFile } from "./disk.js"
import type { SettingsEdit } from "./edit.js"
import { type ConnectRecord, formerRootOf, movedRecord, readRecord, recordPathOf } from "./record.js"
import { applyPlan, isChange, type Plan, planConnect, planDisconnect } from "./settings-files.js"

/** One client's settings for one team, across its worktrees. */
export class Installation {
  readonly sites: SetupContext[]
  private readonly recordPath: string

  constructor(
    readonly adapter: Adapter,
    private readonly location: TeamLocation,
    private readonly env: Environment,
  ) {
    // By their full paths, since a client's PATH is often not the terminal's.
    const command = [process.execPath, packagePath("dist", "earshot.cjs")]
    const afterToolPrefix = afterToolCommand(location.dir, adapter.name)
    const { root } = location
    this.sites = worktreesOf(root).map((worktree) => ({
      client: adapter.name,
      root,
      worktree,
      env,
      command,
      afterToolPrefix,
    }))
    this.recordPath = recordPathOf(location, adapter.name)
  }

  get isInstalled(): boolean {
    return findOnPath(this.adapter.name, this.env) !== undefined
  }

  /** Whether anything of ours is in its settings. */
  get isConnected(): boolean {
    const memos = this.record()
    return this.edits(this.sites).some((edit) => {
      try {
        return isChange(planDisconnect(edit, this.adapter.name, memos[edit.file], () => null))
      } catch {
        return memos[edit.file] !== undefined
      }
    })
  }

  async findProblems(site: SetupContext): Promise<SetupProblem[]> {
    return ((await this.adapter.checkSetup?.(site)) ?? []).filter((problem) => typeof problem === "object")
  }

  /** Throws if any file can't be edited, before any is. */
  planConnect(sites = this.sites): Plan[] {
    const memos = this.record()
    return this.edits(sites).map((edit) => planConnect(edit, this.adapter.name, memos[edit.file]))
  }

  planDisconnect(sites = this.sites): Plan[] {
    const memos = this.record()
    return this.edits(sites).map((edit) =>
      planDisconnect(edit, this.adapter.name, memos[edit.file], () => this.likelyCreated(edit)),
    )
  }

  /** Returns how to undo just this. */
  connect(plans: readonly Plan[]): () => void {
    const changes = plans.filter(isChange)
    if (changes.length === 0) return () => {}
    const recordBefore = readIfExists(this.recordPath)
    const memos = { ...this.record(), ...Object.fromEntries(changes.map(({ edit, undo }) => [edit.file, undo])) }
    mkdirSync(this.location.dir, { recursive: true, mode: 0o700 })
    replaceFile(this.recordPath, JSON.stringify(memos))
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

  /** After a move, takes out what the user's own settings hold for a folder that is no more. */
  removeFormerEntries(): void {
    const [root, [main]] = [this.formerRoot(), this.sites]
    if (root === undefined || !main || existsSync(root)) return
    const memos = this.record()
    const outside = this.adapter
      .settingsEdits({ ...main, root, worktree: root })
      .filter(({ file }) => !file.startsWith(root + sep))
    applyAll(outside.map((edit) => planDisconnect(edit, this.adapter.name, memos[edit.file], () => null)))
  }

  /** Such a file would carry this machine's paths into a commit. */
  isTracked(file: string): boolean {
    const cwd = this.worktreeOf(file)
    const isListed = () => spawnSync("git", ["ls-files", "--error-unmatch", "--", file], { cwd, stdio: "ignore" })
    return cwd !== undefined && isListed().status === 0
  }

  private worktreeOf(file: string): string | undefined {
    const holding = this.sites.map(({ worktree }) => worktree).filter((worktree) => file.startsWith(worktree + sep))
    return holding.sort((a, b) => b.length - a.length)[0]
  }

  /** For when the record is lost: a file that holds only what is ours, and its empty folders, were ours. */
  private likelyCreated({ file, ...edit }: SettingsEdit): string | null {
    if ("lines" in edit || this.isTracked(file)) return null
    const worktree = this.worktreeOf(file)
    return worktree ? join(worktree, relative(worktree, file).split(sep)[0] ?? "") : file
  }

  private edits(sites: readonly SetupContext[]): SettingsEdit[] {
    // Worktrees may share a file, also through a link.
    const byFile = new Map<string, SettingsEdit>()
    for (const edit of sites.flatMap((site) => this.adapter.settingsEdits(site)))
      if (!byFile.has(realPathOf(edit.file))) byFile.set(realPathOf(edit.file), edit)
    const edits = [...byFile.values()]
    const { root } = this.location
    const commonDir = findRepository(root)?.commonDir
    const [main] = this.sites
    if (!commonDir || !main) return edits
    const inside = this.adapter.settingsEdits(main).filter(({ file }) => file.startsWith(root + sep))
    const lines = inside.map(({ file }) => `/${relative(root, file).replaceAll(sep, "/")}`)
    return [...edits, { file: join(commonDir, "info", "exclude"), what: "keeps these out of commits", lines }]
  }

  private record(): ConnectRecord {
    const [memos, former] = [readRecord(this.location, this.adapter.name), this.formerRoot()]
    return former === undefined ? memos : movedRecord(memos, former, this.location.root)
  }

  private formerRoot(): string | undefined {
    const { root } = this.location
    const [main] = this.sites
    const inside = main && this.adapter.settingsEdits(main).find(({ file }) => file.startsWith(root + sep))
    const former = inside && formerRootOf(readRecord(this.location, this.adapter.name), root, inside.file)
    return this.sites.some(({ worktree }) => worktree === former) ? undefined : former
  }
}

/** All or none, so that a client is never left with hooks and no server. */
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
