// `earshot overlaps`, against the git calls that the same answer takes.
//
// The baseline is a shell script with nothing but git in it. It is told for free which worktrees and pairs to merge,
// parses nothing, puts each kind of question to one process where git allows that, and runs the rest on every core
// or one at a time. The command keeps nothing from one run to the next.
import assert from "node:assert/strict"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { availableParallelism } from "node:os"
import { dirname, join } from "node:path"
import { dist, machine, parseOptions } from "./harness.mjs"
import { median } from "./median.mjs"
import { withTeam } from "./team.mjs"

const options = parseOptions({
  worktrees: [20, "worktrees, each with an agent", 4],
  files: [10_000, "files in the repository", 1000],
  runs: [7, "runs of each, of which the median counts", 1],
})

const MAIN = "project"
const names = Array.from({ length: options.worktrees }, (_, index) => `agent${index}`)
const pairsOf = (all) => all.flatMap((a, index) => all.slice(index + 1).map((b) => [a, b]))
const pathOf = (number) => `src/part${number % 100}/file${number}.txt`

function write(folder, number, firstLine = "") {
  const path = join(folder, pathOf(number))
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, `${firstLine}\n${`A line of file ${number}.\n`.repeat(20)}`)
}

/** Each agent has three files of its own committed, and two edited. */
function setUp({ cwd, run, git, folderOf }) {
  for (let number = 0; number < options.files; number++) write(cwd, number)
  for (const setting of ["user.name Bench", "user.email bench@example.invalid", "gc.auto 0"])
    git(MAIN, "config", ...setting.split(" "))
  git(MAIN, "add", ".")
  git(MAIN, "commit", "--quiet", "--message=Start")
  git(MAIN, "gc", "--quiet")
  for (const [index, name] of names.entries()) {
    git(MAIN, "worktree", "add", "--quiet", folderOf(name))
    for (const own of [1, 2, 3]) write(folderOf(name), index * 5 + own, name)
    git(name, "commit", "--all", "--message=Work")
    for (const own of [4, 5]) write(folderOf(name), index * 5 + own, name)
  }
  // This shows the hub where each agent works.
  for (const name of names)
    run([process.execPath, join(dist, "earshot.cjs"), "send", "human", "Started", "--as", name], {
      cwd: folderOf(name),
    })
}

function baselineScript({ git }, colliding) {
  const heads = names.map((name) => git(name, "rev-parse", "HEAD"))
  const base = git(MAIN, "rev-parse", "HEAD")
  const ranges = [...pairsOf(heads), ...heads.map((head) => [head, base])].map((pair) => pair.join("..."))
  const forEach = (all, commands) => `printf '%s\\n' ${all.join(" ")} | xargs -P $1 -n 1 sh -ec 'cd ../$0; ${commands}'`
  const snapshot = `export GIT_INDEX_FILE=$T/$0.index; cp -p ../${MAIN}/.git/worktrees/$0/index $GIT_INDEX_FILE
    cut -z -c 4- $T/$0.status | git update-index --add --remove -z --stdin
    git commit-tree -p HEAD -m Edits $(git write-tree) > $T/$0.commit`
  const commits = pairsOf(colliding).flatMap((pair) => pair.map((name) => `$${name}`))
  return `set -e
    export T=$(mktemp -d) GIT_OPTIONAL_LOCKS=0
    ${forEach(names, "exec git status --porcelain -z --no-renames -uall > $T/$0.status")}
    git rev-parse ${ranges.join(" ")} > $T/bases
    printf '%s ${base}\\n' ${heads.join(" ")} | git diff-tree --stdin -r -z > $T/diffs
    export GIT_OBJECT_DIRECTORY=$T GIT_ALTERNATE_OBJECT_DIRECTORIES=$PWD/.git/objects
    ${forEach(colliding, snapshot)}
    ${colliding.map((name) => `read ${name} < $T/${name}.commit`).join("; ")}
    printf '%s %s\\n' ${commits.join(" ")} | git merge-tree --write-tree --stdin --name-only > ../merges
    rm -r $T`
}

function timed(work) {
  const start = performance.now()
  work()
  return performance.now() - start
}

/** The `colliding` agents all edit one line of one file. */
function measure(bench, colliding) {
  const { run, earshot, git, folderOf } = bench
  for (const name of colliding) write(folderOf(name), 0, name)
  // As an agent's own commands do, this refreshes the index. Until then git reads all that was just checked out.
  for (const name of names) git(name, "status")
  const script = baselineScript(bench, colliding)
  const count = pairsOf(colliding).length
  const { overlaps } = earshot("overlaps")
  assert.deepEqual(
    overlaps.map(({ conflicts }) => conflicts),
    Array(count).fill([pathOf(0)]),
  )
  const runs = Array.from({ length: options.runs }, () => [
    timed(() => earshot("overlaps")),
    ...[availableParallelism(), 1].map((atOnce) => timed(() => run(["sh", "-c", script, "sh", String(atOnce)]))),
  ])
  assert.equal(readFileSync(folderOf("merges"), "utf8").match(/CONFLICT \(content\):/g).length, count)
  const [ours, ...baselines] = [0, 1, 2].map((column) => median(runs.map((times) => times[column])))
  const cells = baselines.map((time) => `${time.toFixed(0)} ms | ${(ours / time).toFixed(2)}`)
  console.log(`| ${count} | ${ours.toFixed(0)} ms | ${cells.join(" | ")} |`)
}

await withTeam({ members: names }, (team) => {
  const folderOf = (name) => join(team.cwd, "..", name)
  const git = (name, ...args) => team.run(["git", ...args], { cwd: folderOf(name), stdio: "pipe" }).trim()
  const bench = { ...team, folderOf, git }
  setUp(bench)
  console.log(`${options.worktrees} worktrees of ${options.files} files. ${machine}, ${git(MAIN, "--version")}.\n`)
  console.log(
    "| Conflicting pairs | `earshot overlaps` | git, on every core | Ratio | git, one call at a time | Ratio |",
  )
  console.log(`|${" ---: |".repeat(6)}`)
  measure(bench, names.slice(0, 3))
  measure(bench, names)
})
