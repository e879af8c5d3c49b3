import { spawn } from "node:child_process"
import { mkdtempSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { isMacos, isWindows } from "../../core/system/platform.js"

function openerIn(env: Environment): string[] | null {
  if (env.BROWSER) return env.BROWSER === "none" ? null : [env.BROWSER]
  if (isMacos()) return ["open"]
  if (isWindows())
    return [join(env.SYSTEMROOT ?? "C:\\Windows", "System32", "rundll32.exe"), "url.dll,FileProtocolHandler"]
  if (env.WSL_DISTRO_NAME) return ["rundll32.exe", "url.dll,FileProtocolHandler"]
  // With no desktop, xdg-open would use up the link in a text browser.
  return env.DISPLAY || env.WAYLAND_DISPLAY ? ["xdg-open"] : null
}

/** A file that redirects to the link. Other users could read a link in the opener's arguments, and sign in first. */
function privatePageFor(url: string, folder = mkdtempSync(join(tmpdir(), "earshot-"))): string {
  const path = join(folder, "sign-in.html")
  const target = url.replace(/[&"]/g, (mark) => `&#${mark.charCodeAt(0)};`)
  writeFileSync(path, `<!doctype html><meta http-equiv="refresh" content="0;url=${target}">\n`, { mode: 0o600 })
  return path
}

/** False if there is no opener, or it fails at once. An opener that keeps running may be the browser itself. */
export function openInBrowser(url: string, env: Environment, stateFolder: string | undefined): Promise<boolean> {
  const [program, ...args] = openerIn(env) ?? []
  if (!program || !/^https?:\/\//.test(url)) return Promise.resolve(false)
  // The other openers may run a browser on a system that can't read this one's files.
  const target = program === "xdg-open" || program === "open" ? privatePageFor(url, stateFolder) : url
  return new Promise((resolve) => {
    const opener = spawn(program, [...args, target], { detached: true, stdio: "ignore" })
    const timer = setTimeout(() => end(true), SECOND)
    const end = (isOpened: boolean) => {
      clearTimeout(timer)
      opener.unref()
      resolve(isOpened)
    }
    opener.once("error", () => end(false)).once("exit", (status) => end(status === 0))
  })
}
