import { spawnSync } from "node:child_process"
import { closeSync, cpSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { condaPrefix } from "../../scripts/conda.mjs"
import { offline } from "../../scripts/offline.mjs"
import { npm } from "../../scripts/project.mjs"

// Where Windows's own installers put them, so with a space in the path.
const NODE = String.raw`C:\Program Files\nodejs`
const POWERSHELL = String.raw`C:\Program Files\PowerShell\7`

/** A Windows with Node and PowerShell, which is made once and kept beside conda-forge's packages. */
export function prepareWine() {
  if (spawnSync("wine", ["--version"]).error) throw new Error("The Windows tests need Wine. On Debian, install wine.")
  const tools = condaPrefix(["nodejs=22", "powershell=7.5"], { platform: "win-64" })
  const home = join(dirname(tools), "wine")
  const prefix = join(home, "prefix")
  const onDisk = (path) => join(prefix, "drive_c", ...path.split("\\").slice(1))
  const env = {
    ...{ PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8" },
    ...{ WINEPREFIX: prefix, WINEPATH: `${NODE};${POWERSHELL}`, WINEDEBUG: "-all" },
    // Otherwise Wine offers to download these, and a crash waits in its debugger.
    WINEDLLOVERRIDES: "mshtml=;winedbg.exe=",
  }

  /** Windows's Node can write to a file of Linux's, but not to a pipe. Nothing is left running. */
  function wine(args, cwd = home) {
    const log = join(home, "output.log")
    const output = openSync(log, "w")
    const andEnd = ["sh", "-c", 'wine "$@"; status=$?; wineserver -k; wineserver -w; exit $status', "sh"]
    const { status } = spawnSync(...offline([...andEnd, ...args]), { cwd, env, stdio: ["ignore", output, output] })
    closeSync(output)
    // Debian's wine begins with advice on 32-bit programs.
    process.stdout.write(readFileSync(log, "utf8").replace(/^it looks like wine32.*?wine32:i386"\n/s, ""))
    return status
  }
  const node = (args, cwd) => wine([`${NODE}\\node.exe`, ...args], cwd)

  const done = join(home, "prepared")
  if (!existsSync(done)) {
    mkdirSync(home, { recursive: true })
    if (wine(["winecfg", "-v", "win10"]) !== 0) throw new Error("Wine could not make its Windows.")
    for (const name of ["node.exe", "node_modules"])
      cpSync(join(tools, name), onDisk(`${NODE}\\${name}`), { recursive: true })
    cpSync(join(tools, "powershell"), onDisk(POWERSHELL), { recursive: true })
    writeFileSync(done, "")
  }

  return {
    folder: onDisk(String.raw`C:\earshot tests`),
    node,
    /** Linux's npm fetches the packages for Windows, and Windows's npm then writes their .cmd shims. */
    install(folder, ...args) {
      npm(folder, ...args, "--ignore-scripts", "--os=win32", "--cpu=x64", "--no-bin-links")
      const rebuild = [String.raw`${NODE}\node_modules\npm\bin\npm-cli.js`, "rebuild", "--ignore-scripts"]
      if (node(rebuild, folder) !== 0) throw new Error(`npm could not write the shims in ${folder}.`)
      simplifyShims(join(folder, "node_modules", ".bin"))
    },
  }
}

/** npm's shims leave the batch file by a jump that fails, to spare a question at Ctrl+C. Wine's cmd.exe stops there. */
function simplifyShims(folder) {
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".cmd"))) {
    const shim = readFileSync(join(folder, file), "utf8")
    writeFileSync(join(folder, file), shim.replace(/^endLocal & goto #_undefined_# .*?%COMSPEC% & /m, ""))
  }
}
