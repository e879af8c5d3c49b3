import { execFileSync } from "node:child_process"
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

const GIT_SETTINGS = ["user.name=Test", "user.email=test@example.invalid", "protocol.file.allow=always"]

/** Helpers for files and git in a folder, for tests that need no earshot process. */
export function gitFolder(path: string, env = () => ({})) {
  const git = (...args: string[]) =>
    execFileSync("git", [...GIT_SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: path,
      env: { PATH: process.env.PATH, ...env() },
      encoding: "utf8",
      stdio: "pipe",
    }).trim()
  const write = (name: string, text = "text\n") => {
    mkdirSync(dirname(join(path, name)), { recursive: true, mode: 0o700 })
    writeFileSync(join(path, name), text)
  }
  const commit = (name: string, text?: string) => {
    write(name, text)
    git("add", name)
    git("commit", "--message", name)
    return git("rev-parse", "HEAD")
  }
  const init = () => {
    mkdirSync(path, { recursive: true })
    git("init", "--initial-branch=main")
    return self
  }
  const self = { path, git, write, commit, init, at: (name: string) => gitFolder(join(path, name), env) }
  return self
}
