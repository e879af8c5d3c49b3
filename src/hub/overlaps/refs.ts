import { placeOf } from "../../shared/local/location.js"
import type { ScratchGit } from "./scratch-git.js"
import type { SplitRepository } from "./sides.js"

const [LOCAL, ORIGIN] = ["refs/heads/", "refs/remotes/origin/"]
const USUAL_TRUNKS = ["main", "master"]

/** A repository's branches, as far as overlaps need them. */
export interface Refs {
  tipOf(branch: string): string | undefined
  /** The trunks are the branches that work starts from and is merged into. */
  isTrunk(branch: string | null): boolean
  trunkTips: string[]
}

export async function readRefs(git: ScratchGit, { root, sides, baseRefs }: SplitRepository): Promise<Refs> {
  const patterns = [LOCAL, ...["HEAD", ...USUAL_TRUNKS].map((name) => ORIGIN + name), ...baseRefs]
  const format = "--format=%(refname) %(objectname) %(symref)"
  const lines = await git.lines("list the branches", ["for-each-ref", format, ...patterns])
  const rows = new Map(
    lines.map((line) => line.split(" ")).map(([ref = "", tip = "", target]) => [ref, { tip, target }]),
  )

  const inMainWorktree = placeOf(root)?.branch
  const usual =
    rows.get(`${ORIGIN}HEAD`)?.target?.slice(ORIGIN.length) || USUAL_TRUNKS.find((one) => rows.has(LOCAL + one))
  const name = usual ?? inMainWorktree
  // What a person has checked out in the main worktree is where they merge. What an agent has may be its own work.
  const isPersons = inMainWorktree && !sides.some(({ worktree }) => worktree === root)
  const agentsRefs = sides.filter(({ worktree }) => worktree !== root).map(({ branch }) => `${LOCAL}${branch}`)
  const trunks = [
    ...(name ? [LOCAL + name, ORIGIN + name, `${ORIGIN}HEAD`] : []),
    ...(isPersons ? [LOCAL + inMainWorktree] : []),
    ...baseRefs.filter((ref) => !agentsRefs.includes(ref)),
  ]
  return {
    tipOf: (branch) => rows.get(LOCAL + branch)?.tip,
    isTrunk: (branch) => branch !== null && trunks.includes(LOCAL + branch),
    trunkTips: [...new Set(trunks.flatMap((ref) => rows.get(ref)?.tip ?? []))],
  }
}
