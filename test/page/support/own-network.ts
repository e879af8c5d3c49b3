import { chmodSync } from "node:fs"
import { chromium } from "playwright-core"
import { expect, onTestFinished } from "vitest"
import type { Folder } from "../../support/cli.js"
import { findProgram } from "../../support/prerequisites.js"
import { PHONE } from "./browser.js"

/** Puts a folder's commands, its hub and a browser in a network namespace, so that no test listens on a real network. */
export async function inOwnNetwork(outside: Folder) {
  // Who isn't root may add interfaces only as root of a user namespace.
  const isRoot = process.getuid() === 0
  const unshare = ["unshare", "--net", ...(isRoot ? [] : ["--map-root-user"])]
  const holder = outside.startProgram(...unshare, "sh", "-c", "echo ready; exec cat")
  await expect.poll(() => holder.stdout() + holder.stderr()).toBe("ready\n")
  const asUser = isRoot ? [] : ["--user", "--preserve-credentials"]
  const enter = ["nsenter", `--target=${holder.child.pid}`, "--net", ...asUser]
  const repo = outside.withCommand(...enter, ...outside.command)
  const start = (...argv: string[]) => outside.startProgram(...enter, ...argv)
  const ip = async (...lines: string[]) => {
    const script = `PATH="$PATH:/usr/sbin:/sbin"; ${lines.map((line) => `ip ${line}`).join(" && ")}`
    const { status, stdout, stderr } = await start("sh", "-c", script).ended
    expect(status, stderr).toBe(0)
    return stdout
  }
  await ip("link set lo up")

  return {
    repo,
    start,
    /** Gives the machine an interface with this address. */
    async plugIn(name: string, address: string) {
      // An IPv6 address would come a second later, and Chromium drops its requests when the network changes.
      const bringUp = (end: string) => [`link set ${end} addrgenmode none`, `link set ${end} up`]
      await ip(`link add name ${name} type veth peer name to-${name}`, ...bringUp(name), ...bringUp(`to-${name}`))
      await ip(`address add ${address}/24 dev ${name}`)
      for (const end of [name, `to-${name}`]) await expect.poll(() => ip(`link show ${end}`)).toContain("state UP")
    },
    unplug: (name: string) => ip(`link delete ${name}`),
    /** Every address and port beyond loopback on which something listens. */
    async exposed(): Promise<string[]> {
      const { stdout } = await start("ss", "--listening", "--tcp", "--numeric", "--no-header").ended
      return [...stdout.matchAll(/^LISTEN +\d+ +\d+ +(?!127\.)(\S+)/gm)].map(([, address]) => address)
    },
    /** A phone's browser on this network. It has the folder's HOME, and trusts the certificates there. */
    async newPhone() {
      const program = findProgram("chromium") ?? findProgram("chromium-browser")
      const executablePath = outside.write("../chromium", `#!/bin/sh\nexec ${enter.join(" ")} ${program} "$@"\n`)
      chmodSync(executablePath, 0o755)
      const browser = await chromium.launch({ executablePath, env: { ...outside.env, TMPDIR: undefined } })
      const page = await browser.newPage({ viewport: PHONE, isMobile: true, hasTouch: true, reducedMotion: "reduce" })
      page.setDefaultTimeout(20_000)
      const errors: string[] = []
      page.on("pageerror", (error) => errors.push(String(error.stack)))
      page.on("console", (line) => /Content Security Policy/i.test(line.text()) && errors.push(line.text()))
      onTestFinished(async () => {
        await browser.close()
        expect(errors).toEqual([])
      })
      return page
    },
  }
}
