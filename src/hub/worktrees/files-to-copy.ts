import { existsSync } from "node:fs"
import { lstat, readdir, readlink } from "node:fs/promises"
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path"
import { describeFiles } from "../../contract/wording/worktree.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { realPathOf, worktreeIdOf } from "../../shared/local/location.js"
import type { Git } from "../system/git.js"
import type { RecipeStep } from "../team/recipes.js"
import { covers, isGlob } from "../work/globs.js"

/**
 * The untracked files and links that `copy` names, as paths from the top of the repository. A folder stands for all
 * that is in it. `**` doesn't enter a folder that is ignored as a whole, or it would find every package's `.env`.
 */
export async function findFilesToCopy(git: Git, repository: string, { path, value }: RecipeStep<"copy">) {
  const refuse = (what: string): never => {
    const hint = "Name only what is inside the repository. worktrees.setup can fetch anything else."
    throw new EarshotError("invalid_settings", `${path} in earshot.yaml has ${what}, outside the repository.`, hint)
  }
  const leadsOut = (full: string) => !(realPathOf(full) + sep).startsWith(repository + sep)
  const patterns = value.map((written) => {
    const inside = isAbsolute(written) && !leadsOut(written) ? relative(repository, realPathOf(written)) : written
    const pattern = posix.normalize(inside).replace(/(?<=.)\/$/, "")
    const isOutside = isAbsolute(pattern) || /^(\.\.|~)(\/|$)/.test(pattern) || leadsOut(join(repository, pattern))
    return isOutside ? refuse(`${quoted(written)}, which leads to ${outsideOf(repository, pattern)}`) : pattern
  })

  const list = async (...options: string[]) =>
    (await git.output("list the files to copy", ["ls-files", "-z", ...options])).split("\0").filter(Boolean)
  const [tracked, ignored] = await Promise.all([
    list().then((files) => new Set(files)),
    list("--others", "--ignored", "--exclude-standard", "--directory").then((files) => new Set(files)),
  ])
  const isIgnored = (file: string): boolean =>
    file !== "." && (ignored.has(file) || ignored.has(`${file}/`) || isIgnored(posix.dirname(file)))

  // A submodule is tracked, and another worktree may be in this one.
  const isOtherCheckout = (folder: string) =>
    tracked.has(folder) || worktreeIdOf(join(repository, folder)) !== undefined

  async function entriesOf(folder: string) {
    const entries = await readdir(join(repository, folder), { withFileTypes: true }).catch(() => [])
    return entries
      .map((entry) => ({ name: entry.name, file: posix.join(folder, entry.name), isFolder: entry.isDirectory() }))
      .filter(({ name, file, isFolder }) => name !== ".git" && !(isFolder && isOtherCheckout(file)))
  }

  async function* match(folder: string, [part, ...rest]: string[]): AsyncGenerator<string> {
    if (part === undefined || (part === "**" && rest.length === 0)) return yield* expand(folder)
    if (part === "**") yield* match(folder, rest)
    for (const { name, file, isFolder } of await entriesOf(folder)) {
      if (part !== "**" && (isGlob(part) ? covers(part, name) : part === name)) yield* match(file, rest)
      if (part === "**" && isFolder && !(ignored.has(`${file}/`) && (await isIgnoredItself(file))))
        yield* match(file, [part, ...rest])
    }
  }

  // git also lists a folder as ignored when it only holds nothing but ignored files.
  const isIgnoredItself = async (folder: string) => (await git.run(["check-ignore", "--quiet", `./${folder}`])).ok

  async function* expand(file: string): AsyncGenerator<string> {
    const full = join(repository, file)
    const stats = await lstat(full)
    if (stats.isDirectory()) for (const entry of await entriesOf(file)) yield* expand(entry.file)
    else if (tracked.has(file)) return
    else if (stats.isFile() ? leadsOut(dirname(full)) : stats.isSymbolicLink() && leadsOut(await targetOf(full)))
      refuse(`${quoted(file)}, which leads to ${outsideOf(repository, file)}`)
    else if (stats.isFile() || stats.isSymbolicLink()) yield file
  }

  const files = new Set<string>()
  const notes: string[] = []
  for (const pattern of patterns) {
    let isFound = false
    for await (const file of match(".", pattern === "." ? [] : pattern.split("/"))) isFound = Boolean(files.add(file))
    if (isFound) continue
    const isThere = existsSync(join(repository, pattern))
    notes.push(
      `${quoted(pattern)} was not copied: ${isThere ? "it has nothing that git doesn't track" : "it is missing"}.`,
    )
  }
  const exposed = [...files].filter((file) => !isIgnored(file))
  if (exposed.length > 0) notes.push(`git doesn't ignore ${describeFiles(exposed)}, so the copy may get committed.`)
  return { files: [...files], notes }
}

async function targetOf(link: string): Promise<string> {
  return resolve(realPathOf(dirname(link)), await readlink(link))
}

function outsideOf(repository: string, file: string): string {
  return file.startsWith("~") ? "the home folder" : realPathOf(resolve(repository, file))
}
