// `earshot overlaps`, against the git calls that the same answer takes.
//
// The baseline is a shell script with nothing but git in it. It is told for free which worktrees and pairs to merge,
// parses nothing, puts each kind of question to one process where git allows that, and uses every core for the rest.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { availableParallelism, tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { dist, machine, parseOptions } from "./harness.mjs"
import { median } from "./median.mjs"

const options = parseOptions({
  worktrees: [20, "worktrees, each with an agent", 4],
  files: [10_000, "files in the repository", 1000],
  runs: [7, "runs of each, of which the median counts", 1],
})

const home = mkdtempSync(join(tmpdir(), "earshot-bench-"))
const main = join(home, "main")
const identity = ["AUTHOR", "COMMITTER"].flatMap((who) => [
  [`GIT_${who}_NAME`, "Bench"],
  [`GIT_${who}_EMAIL`, "bench@example.invalid"],
])
const env = { PATH: process.env.PATH, HOME: home, ...Object.fromEntries(identity) }
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" })
const git = (cwd, ...args) => run(cwd, "git", ...args).trim()
const earshot = (cwd, ...args) => run(cwd, process.execPath, join(dist, "earshot.cjs"), ...args)

const names = Array.from({ length: options.worktrees }, (_, index) => `agent${index}`)
const pairsOf = (all) => all.flatMap((a, index) => all.slice(index + 1).map((b) => [a, b]))
const pathOf = (number) => `src/part${number % 100}/file${number}.txt`

function write(folder, number, firstLine = "") {
  const path = join(folder, pathOf(number))
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, `${firstLine}\n${`A line of file ${number}.\n`.repeat(20)}`)
}

/** Each agent has three files of its own committed, and two edited. */
function setUp() {
  for (let number = 0; number < options.files; number++) write(main, number)
  writeFileSync(join(main, "earshot.yaml"), `members: { ${names.map((name) => `${name}: {}`).join(", ")} }\n`)
  git(main, "init", "--initial-branch=main")
  git(main, "add", ".")
  git(main, "-c", "gc.auto=0", "commit", "--quiet", "--message=Start")
  git(main, "gc", "--quiet")
  for (const [index, name] of names.entries()) {
    const folder = join(home, name)
    git(main, "worktree", "add", "--quiet", folder)
    for (const own of [1, 2, 3]) write(folder, index * 5 + own, name)
    git(folder, "commit", "--all", "--message=Work")
    for (const own of [4, 5]) write(folder, index * 5 + own, name)
  }
  for (const name of names) earshot(join(home, name), "send", "human", "Started", "--as", name)
}

function baselineScript(colliding) {
  const heads = names.map((name) => git(main, "rev-parse", name))
  const base = git(main, "rev-parse", "main")
  const ranges = [...pairsOf(heads), ...heads.map((head) => [head, base])].map((pair) => pair.join("..."))
  const forEach = (all, commands) =>
    `printf '%s\\n' ${all.join(" ")} | xargs -P ${availableParallelism()} -n 1 sh -ec 'cd ../$0; ${commands}'`
  const snapshot = `export GIT_INDEX_FILE=$T/$0.index; cp -p ../main/.git/worktrees/$0/index $GIT_INDEX_FILE
    cut -z -c 4- $T/$0.status | git update-index --add --remove -z --stdin
    git commit-tree -p HEAD -m Edits $(git write-tree) > $T/$0.commit`
  return `set -e
    export T=$(mktemp -d) GIT_OPTIONAL_LOCKS=0
    ${forEach(names, "exec git status --porcelain -z --no-renames -uall > $T/$0.status")}
    git rev-parse ${ranges.join(" ")} > $T/bases
    printf '%s ${base}\\n' ${heads.join(" ")} | git diff-tree --stdin -r -z > $T/diffs
    export GIT_OBJECT_DIRECTORY=$T GIT_ALTERNATE_OBJECT_DIRECTORIES=$PWD/.git/objects
    ${forEach(colliding, snapshot)}
    ${colliding.map((name) => `read ${name} < $T/${name}.commit`).join("; ")}
    printf '%s %s\\n' ${pairsOf(colliding)
      .flatMap((pair) => pair.map((name) => `$${name}`))
      .join(" ")} |
      git merge-tree --write-tree --stdin --name-only > ../merges
    rm -r $T`
}

function timed(work) {
  const start = performance.now()
  work()
  return performance.now() - start
}

/** The `colliding` agents all edit one line of one file. */
function measure(colliding) {
  for (const name of colliding) write(join(home, name), 0, name)
  // As an agent's own commands do, this refreshes the index. Until then git reads all that was just checked out.
  for (const name of names) git(join(home, name), "status")
  const script = baselineScript(colliding)
  const count = pairsOf(colliding).length
  const { overlaps } = JSON.parse(earshot(main, "overlaps", "--json"))
  assert.deepEqual(
    overlaps.map(({ conflicts }) => conflicts),
    Array(count).fill([pathOf(0)]),
  )
  const runs = Array.from({ length: options.runs }, () => [
    timed(() => earshot(main, "overlaps", "--json")),
    timed(() => run(main, "sh", "-c", script)),
  ])
  assert.equal(readFileSync(join(home, "merges"), "utf8").match(/CONFLICT \(content\):/g).length, count)
  const [ours, baseline] = [0, 1].map((column) => median(runs.map((times) => times[column])))
  const ratio = ours / baseline
  console.log(`| ${count} | ${ours.toFixed(0)} ms | ${baseline.toFixed(0)} ms | ${ratio.toFixed(2)} |`)
  if (ratio > 2) process.exitCode = 1
}

process.once("exit", () => {
  earshot(main, "stop")
  rmSync(home, { recursive: true, force: true })
})
setUp()
console.log(`${options.worktrees} worktrees of ${options.files} files. ${machine}, ${git(main, "--version")}.\n`)
console.log("| Conflicting pairs | `earshot overlaps` | git alone | Ratio (at most 2) |\n| ---: | ---: | ---: | ---: |")
measure(names.slice(0, 3))
measure(names)
