import { mkdirSync } from "node:fs"
import { join } from "node:path"
import type { Page } from "playwright-core"
import { expect, test } from "vitest"
import { example, parseCommands } from "../docs/pages.js"
import { type Folder, newRepository } from "../support/cli.js"
import { auditPage, button, expectText } from "./support/browser.js"
import { DARK, LIGHT, scan } from "./support/camera.js"
import { inOwnNetwork } from "./support/own-network.js"

const heading = (page: Page) => page.getByRole("heading", { level: 1 })

async function signIn(page: Page, link: string) {
  await page.goto(link)
  expect(await auditPage(page)).toEqual([])
  await button(page, "Sign in this browser").tap()
  await expectText(heading(page)).toBe("Needs you")
}

/** A proposal appears with no reload, and the agent gets what the phone answers. */
async function expectToApproveLive(page: Page, repo: Folder, text: string) {
  const { id } = await repo.json("send", "human", text, "--kind", "proposal", "--as", "tess")
  await expectText(page.getByRole("main")).toContain(text)
  await button(page, "Approve").and(page.locator(":not([data-unsettled])")).tap()
  await expect.poll(async () => JSON.stringify(await repo.json("history"))).toContain(`"replyTo":"${id}"`)
}

test("one command gets a phone in by a QR code, through a restart, until it is closed", async () => {
  const { repo, plugIn, exposed, newPhone } = await inOwnNetwork(newRepository())
  const [open, close] = parseCommands(example("earshot ui --phone")).map((words) => words.slice(1))
  await plugIn("wlan0", "192.168.1.20")
  const { pid } = await repo.json("info")
  await repo.json("ui")
  expect(await exposed()).toEqual([])

  const { stdout } = await repo.withEnv({ FORCE_COLOR: "1" }).run(...open)
  const link = scan(stdout, LIGHT)
  expect([scan(stdout, DARK), stdout]).toEqual([link, expect.stringContaining(`  ${link}\n`)])
  expect(stdout).toContain("plain HTTP")
  expect(stdout.split("\n").filter((line) => line.includes("▀") || line.includes("█")).length).toBeLessThan(24)
  expect(link).toMatch(/^http:\/\/192\.168\.1\.20:\d+\//)
  expect([await exposed(), (await repo.json("info")).pid]).toEqual([[new URL(link).host], pid])
  expect(scan((await repo.run(...open)).stdout, DARK)).toContain(new URL(link).origin)

  const page = await newPhone()
  await signIn(page, link)
  // So the page has no clipboard, locks or random UUIDs here, as it has on loopback.
  expect(await page.evaluate("isSecureContext")).toBe(false)
  await repo.killHub()
  await expectToApproveLive(page, repo, "Ship on Friday?")

  await repo.json(...close)
  expect(await exposed()).toEqual([])
  await expectText(page.getByRole("main")).toContain("Offline")
})

test("the hub takes no address that is public or a container's, and of the others the Wi-Fi's", async () => {
  const { repo, plugIn, exposed } = await inOwnNetwork(newRepository())
  const refusal = async (...args: string[]) => (await repo.run("ui", "--phone", ...args, "--json")).json.error.message
  expect(await refusal()).toContain("no private network")
  await plugIn("docker0", "172.17.0.1")
  await plugIn("eth0", "203.0.113.5")
  expect(await refusal()).toContain("no private network")
  expect(await refusal("--host", "192.168.1.20")).toContain("doesn't have that address")
  expect(await refusal("--host", "0.0.0.0")).toContain("every address")
  expect(await refusal("--host", "laptop.local")).toContain("A name goes in url")
  expect(await refusal("--url", "http://laptop.local:7071")).toContain("where the hub should listen")
  expect(await exposed()).toEqual([])

  await plugIn("tailscale0", "100.101.7.9")
  await plugIn("eth1", "10.0.0.7")
  await plugIn("wlan0", "192.168.1.20")
  const { stdout } = await repo.run("ui", "--phone", "--port", "7071")
  expect(stdout).toContain("add --host 10.0.0.7 or --host 100.101.7.9.")
  expect(await exposed()).toEqual(["192.168.1.20:7071"])
  await repo.json("ui", "--phone", "--host", "100.101.7.9")
  await repo.json("ui", "--phone")
  expect(await exposed()).toEqual(["100.101.7.9:7071"])
})

test("on another network the hub listens nowhere until it is asked, or is back", async () => {
  const { repo, plugIn, unplug, exposed } = await inOwnNetwork(newRepository())
  const restartAt = async (address: string) => {
    await repo.json("stop")
    await unplug("wlan0")
    await plugIn("wlan0", address)
    return (await repo.json("info")).phone.problem
  }
  await plugIn("wlan0", "192.168.1.20")
  await repo.json("ui", "--phone", "--port", "7071")
  expect([await restartAt("10.9.0.4"), await exposed()]).toEqual(["this machine doesn't have that address", []])
  await plugIn("wlan1", "192.168.1.20")
  await expect.poll(exposed).toEqual(["192.168.1.20:7071"])

  await unplug("wlan1")
  await repo.json("ui", "--phone")
  expect(await exposed()).toEqual(["10.9.0.4:7071"])

  // An address that was named may be a VPN's, and no other network will do in its place.
  await repo.json("ui", "--phone", "--host", "10.9.0.4")
  await restartAt("192.168.1.20")
  expect([(await repo.run("ui", "--phone")).status, await exposed()]).toEqual([1, []])
})

test("for a hub that is called with a token, the code leads to that hub, and nothing more is opened", async () => {
  const { repo, plugIn, exposed, newPhone } = await inOwnNetwork(newRepository())
  await plugIn("eth0", "10.0.0.7")
  repo.start("serve", "--host", "10.0.0.7", "--port", "7070")
  await expect.poll(exposed).toEqual(["10.0.0.7:7070"])
  const { url, token } = await repo.json("token", "create", "human")
  const { stdout } = await repo.withEnv({ EARSHOT_URL: url, EARSHOT_TOKEN: token }).run("ui", "--phone")

  await signIn(await newPhone(), scan(stdout, DARK))
  expect(await exposed()).toEqual(["10.0.0.7:7070"])
})

test("the documented way over TLS gives a Secure cookie and live updates, with the hub on loopback", async () => {
  const { repo, plugIn, start, exposed, newPhone } = await inOwnNetwork(newRepository())
  await plugIn("wlan0", "192.168.1.20")
  repo.write("Caddyfile", example("{\n\tadmin off"))
  const [open, caddy] = parseCommands(example("earshot ui --phone --port"))
  const link = scan((await repo.run(...open.slice(1))).stdout, DARK)
  expect(await exposed()).toEqual([])
  const proxy = start(...caddy)
  await expect.poll(proxy.stderr).toContain("certificate obtained successfully")
  expect(await exposed()).toEqual(["192.168.1.20:8443"])

  const authority = join(repo.path, "caddy-data/pki/authorities/local/root.crt")
  const store = join(repo.env.HOME, ".pki", "nssdb")
  mkdirSync(store, { recursive: true })
  const trusted = await start("certutil", "-A", "-d", `sql:${store}`, "-n", "caddy", "-t", "C,,", "-i", authority).ended
  expect(trusted.status, trusted.stderr).toBe(0)

  const page = await newPhone()
  await signIn(page, link)
  expect(page.url()).toBe("https://192.168.1.20:8443/")
  expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true, sameSite: "Strict" }])
  await expectToApproveLive(page, repo, "Ship on Friday?")

  await repo.json("stop")
  await expectText(page.getByRole("main")).toContain("Offline")
  await expectToApproveLive(page, repo, "Or on Monday?")
  expect((await repo.json("ui", "--phone")).url).toContain("https://192.168.1.20:8443/")
  await signIn(page, (await repo.json("ui", "--phone", "--host", "192.168.1.20")).url)
  expect(page.url()).toBe("http://192.168.1.20:7071/")
})
