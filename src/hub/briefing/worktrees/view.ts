import type { Worktree } from "../../../contract/worktree.js"
import { isoTime } from "../../../core/clock.js"
import { errorMessage } from "../../../core/errors.js"
import { placeOf } from "../../../shared/local/location.js"
import { query } from "../../store/query.js"
import type { ReadTransaction } from "../../store/transaction.js"
import type { PrepareContext } from "../../team/context.js"
import { presenceOf } from "../../team/presence.js"
import { requireRepository } from "../../team/repository.js"
import { repairAdvice, type Site, siteOf } from "./checkout.js"
import { uncommittedWork } from "./client-settings.js"
import { environmentFor } from "./exec.js"
import { Git } from "./git.js"
import { progressOf } from "./launch-status.js"
import { folderForWorktrees, type Made, madeWorktrees, requireWorktree } from "./records.js"

const countReports = query(({ db, team }, p: { member: number; since: number }) =>
  db
    .selectFrom("messages")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("team", "=", team)
    .where("sender", "=", p.member)
    .where("seq", ">", p.since)
    .where("kind", "=", "ingest")
    .where("withdrawn", "=", 0),
)

export async function reportsFiled(tx: ReadTransaction, made: Made): Promise<number> {
  return (await tx.first(countReports, made))?.count ?? 0
}

export async function worktreeNamed(services: PrepareContext, { name }: { name: string }): Promise<Worktree> {
  const made = await services.read((call) => requireWorktree(call, name))
  await services.pollClients()
  return viewWorktree(services, made)
}

export async function allWorktrees(services: PrepareContext): Promise<Worktree[]> {
  await services.pollClients()
  const all = await services.read(madeWorktrees)
  return Promise.all(all.map((made) => viewWorktree(services, made)))
}

export async function viewWorktree(services: PrepareContext, made: Made): Promise<Worktree> {
  const { name, base } = made
  const { program, prompt } = await progressOf(services, made)
  const { team, folder, ...known } = await services.read(async (call) => {
    const member = call.roster.get(made.member)
    return {
      team: requireRepository(call),
      folder: folderForWorktrees(call),
      member: member.name,
      role: member.role,
      state: presenceOf(call, member).state,
      createdBy: call.roster.get(made.creator).name,
      reports: await reportsFiled(call.tx, made),
    }
  })

  const git = new Git(team.root, environmentFor(made))
  const site = siteOf(team.root, made, folder)
  const { path, state } = site
  const notes = state === "linked" ? [] : [describeDamage(name, site)]
  const current = state === "linked" ? placeOf(path)?.branch : name
  if (!current) notes.push("Its HEAD is detached.")
  // One worktree that is damaged must not hide the others.
  const uncommitted =
    state === "linked"
      ? await uncommittedWork(git, path, team).catch((cause: unknown) => {
          notes.push(`Its uncommitted files are not known: ${errorMessage(cause)}`)
          return []
        })
      : []

  return {
    name,
    path,
    branch: current ?? name,
    ...known,
    createdAt: isoTime(made.createdAt),
    missing: state === "foreign" || state === "gone",
    base: base.branch?.replace(/^refs\/\w+\//, "") ?? base.commit.slice(0, 12),
    ...(await git.distanceOf(made, site)),
    uncommitted,
    program,
    prompt,
    notes,
  }
}

function describeDamage(name: string, site: Site): string {
  if (site.state === "moved")
    return `It or its repository was moved, so its uncommitted files are not known. ${repairAdvice(site)}.`
  if (site.state === "foreign") return "Its folder is there, but is no worktree of this repository any more."
  return `Its folder is gone. If it was moved, run git worktree repair with its new path. If it was deleted, earshot worktree remove ${name} clears up the rest.`
}
