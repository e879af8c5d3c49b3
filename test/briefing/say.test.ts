import { chmodSync, existsSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { httpTeam } from "../support/http.js"
import { mcpClient } from "../support/mcp.js"

async function watching(folder, ...options: string[]) {
  const watch = folder.start("watch", ...options)
  await expect.poll(watch.stderr).toContain("Watching")
  return watch
}

test("watch shows what is said and counts as listening, and an absent human finds it in the inbox", async () => {
  const repo = newRepository()
  const tess = await mcpClient(repo, "tess")
  expect(await tess.call("say", { text: "Too early", display: "- one" })).toContain("Nobody is listening")

  const watch = await watching(repo)
  expect(await repo.json("say", "Two reports", "--display", "# News\x1b[2J", "--as", "ralph")).toMatchObject({
    listening: ["human"],
  })
  await expect.poll(watch.stdout).toMatch(/ralph → human {2}say.*\n│ Two reports\n│\n│ # News\\u001b/)
  await watch.kill()
  await expect.poll(() => tess.call("say", { text: "Gone?" })).toContain("Nobody is listening")
  expect((await repo.json("read")).messages[0]).toMatchObject({ from: "tess", text: "Too early", display: "- one" })
})

test("an open event stream counts as listening only if it says so", async () => {
  const { url, human, tess } = await httpTeam()
  const listening = async () => (await tess.post("/v1/say", { text: "Hello" })).body.listening
  await human.events()
  expect(await listening()).toEqual([])
  const stream = await fetch(`${url}/v1/events?listening=true`, { headers: { authorization: `Bearer ${human.token}` } })
  expect(await listening()).toEqual(["human"])
  await stream.body.cancel()
})

// The programs are stand-ins that record what they are given, since a test has no desktop and no speaker.
test.skipIf(process.platform !== "linux")(
  "a say is spoken and notified only if that is asked for and it is new, and its text is never interpreted",
  async () => {
    const repo = newRepository()
    const log = join(repo.path, "heard")
    for (const name of ["bin/espeak-ng", "bin/notify-send", "other/spd-say", "other/osascript"]) {
      const script = `require("fs").appendFileSync(${JSON.stringify(log)}, JSON.stringify([${JSON.stringify(basename(name))}, process.argv.slice(2), require("fs").readFileSync(0, "utf8")]) + "\\n")`
      chmodSync(repo.write(name, `#!${process.execPath}\n${script}\n`), 0o755)
    }
    const desktop = repo.withEnv({ PATH: join(repo.path, "bin") })
    await repo.json("say", "Old news", "--as", "tess")
    const [silent, , bare] = await Promise.all([
      watching(desktop),
      watching(desktop, "--speak", "--notify", "--after", "0"),
      watching(repo.withEnv({ PATH: repo.path }), "--speak"),
      watching(repo.withEnv({ PATH: join(repo.path, "other") }), "--speak", "--notify"),
    ])
    expect(bare.stderr()).toMatch(/--speak needs .*espeak/)

    await repo.json("send", "human", "Not a say", "--as", "tess")
    await repo.json("say", '-w <b>$(id) [[x]] \\"', "--display", "Not spoken", "--as", "tess")
    await expect.poll(silent.stdout).toContain("Not spoken")
    const heard = () =>
      existsSync(log)
        ? readFileSync(log, "utf8")
            .trim()
            .split("\n")
            .sort()
            .map((line) => JSON.parse(line))
        : []
    await expect.poll(heard).toEqual([
      ["espeak-ng", ["--stdin"], '-w <b>$(id)   x   \\"'],
      ["notify-send", ["--app-name=earshot", "--", "tess", '-w &lt;b&gt;$(id) [[x]] \\\\"'], ""],
      ["osascript", [], 'display notification "-w <b>$(id) [[x]] \\\\\\"" with title "tess"\n'],
      ["spd-say", ["--wait", "--pipe-mode"], ' -w <b>$(id)   x   \\"\n'],
    ])
  },
)
