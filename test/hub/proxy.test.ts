import { once } from "node:events"
import { readFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { describe, expect, onTestFinished, test } from "vitest"
import { describeNetworkError } from "../../src/core/http.js"
import { proxyFetch } from "../../src/shared/proxy/proxy-fetch.js"
import { CHECKOUT, newFolder, newRepository } from "../support/cli.js"
import { freePort } from "../support/daemons.js"
import { KEY, listening, script, scriptedModel, setVariables } from "../support/hosted.js"
import { skipWithout } from "../support/prerequisites.js"
import { startProxy, TINYPROXY } from "../support/proxy.js"

describe.skipIf(skipWithout("tinyproxy", TINYPROXY))("behind a proxy", () => {
  test("models, the router, A2A agents, webhooks and programs get out through it, and loopback goes past it", async () => {
    const proxy = await startProxy()
    const model = await scriptedModel("anthropic", "From outside.")
    const router = await scriptedModel("openai-responses", '{"responders":["tess"]}')
    const [near, webhook] = [await scriptedModel("openai", "From here."), await listening(() => ({}))]
    const outside = ({ run }) => ({ ...run, url: proxy.outside(run.url) })
    const agent = await listening(({ body }) => {
      const url = proxy.outside(agent.url)
      const card = { name: "Lingo", supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }] }
      const message = { messageId: "m", role: "ROLE_AGENT", parts: [{ text: "Bonjour." }] }
      return { json: body ? { jsonrpc: "2.0", id: body.id, result: { message } } : card }
    })
    const printsProxy = script("const { HTTPS_PROXY: url } = process.env; console.log(new URL(url).hostname, url)")
    const settings = {
      members: {
        far: { run: outside(model) },
        near: { run: near.run },
        bot: { run: { command: printsProxy } },
        lingo: { run: { a2a: proxy.outside(agent.url), key: "MODEL_KEY" } },
        tess: {},
      },
      router: { model: { ...outside(router), when: "always", timeout: "1m" } },
      webhooks: [proxy.outside(webhook.url, "http")],
    }
    const env = { ...proxy.env, http_proxy: proxy.url, MODEL_KEY: KEY, NODE_USE_ENV_PROXY: "1" }
    const repo = newRepository(JSON.stringify(settings)).withEnv(env)
    await repo.json("trust")

    expect((await repo.run("ask", "near", "Where are you?")).stdout).toContain("From here.")
    expect((await repo.run("ask", "bot", "And you?")).stdout).toContain("127.0.0.1 [$HTTPS_PROXY]")
    expect(proxy.reached.filter((host) => !proxy.outside(webhook.url).endsWith(host))).toEqual([])
    expect((await repo.run("ask", "far", "Where are you?")).stdout).toContain("From outside.")
    expect((await repo.run("ask", "lingo", "Hello.")).stdout).toContain("Bonjour.")
    expect(agent.requests[1].headers.authorization).toBe(`Bearer ${KEY}`)
    await repo.json("send", "coordination", "Could somebody look at this?")
    await expect.poll(() => router.requests).toHaveLength(1)
    await repo.as("tess").json("send", "human", "Ship it?", "--kind", "request")
    await expect.poll(() => webhook.requests.at(-1)?.raw).toContain("Ship it?")
    expect(JSON.stringify([model.requests, webhook.requests])).not.toMatch(/proxy-authorization/i)
  })

  test("a hub that is started without it uses the one from the last earshot trust", async () => {
    const proxy = await startProxy()
    const webhook = await listening(() => ({}))
    const repo = newRepository(JSON.stringify({ members: ["tess"], webhooks: [proxy.outside(webhook.url)] }))
    const ask = async (text) => {
      await repo.as("tess").json("send", "human", text, "--kind", "request")
      await expect.poll(() => webhook.requests.at(-1)?.raw).toContain(text)
    }
    await repo.json("status")
    expect((await repo.withEnv(proxy.env).run("trust")).stderr).toContain("so that it has its proxy")
    await ask("First?")
    expect((await repo.withEnv(proxy.env).run("trust")).stderr).toBe("")
    await repo.json("stop")
    await ask("Second?")
    expect((await repo.run("trust")).stderr).toContain("so that it has no proxy")
    expect((await repo.run("trust")).stderr).toBe("")
  })

  test("commands and the SDK reach a hub elsewhere through it, and say when it is in the way", async () => {
    const proxy = await startProxy()
    const repo = newRepository()
    const { token } = await repo.json("token", "create", "human")
    const EARSHOT_URL = proxy.outside((await repo.json("info")).url)
    const away = newFolder().withEnv({ ...proxy.env, EARSHOT_URL, EARSHOT_TOKEN: token })

    const waiting = away.start("wait")
    await repo.as("tess").json("send", "human", "Over the wall")
    expect((await waiting.ended).stdout).toContain("Over the wall")
    const sdk = pathToFileURL(join(CHECKOUT, "dist", "sdk.js"))
    const program = `import { connect } from "${sdk}"; await (await connect()).send("tess", "And back")`
    const { status, stderr } = await away.startProgram(process.execPath, "--input-type=module", "-e", program).ended
    expect([status, stderr]).toEqual([0, ""])
    await away.json("export", "team.jsonl")
    expect(readFileSync(join(away.path, "team.jsonl"), "utf8")).toContain("And back")

    const refused = await away.withEnv({ https_proxy: proxy.url.replace("open-", "shut-") }).run("wait")
    expect(refused.stderr).toContain("the proxy in $https_proxy refused its user and password")
    expect(refused.stderr).not.toContain("sesame")
  })

  test("a failure says whether it is the proxy's, and never shows the password", async () => {
    const proxy = await startProxy()
    const { url } = await listening(() => ({}))
    const rude = createServer((socket) => socket.once("data", () => socket.end())).listen(0, "127.0.0.1")
    await once(rude, "listening")
    onTestFinished(() => void rude.close())
    const [absent, anonymous] = [`127.0.0.1:${await freePort()}`, proxy.url.replace(/ann.*@/, "")]
    const [secure, plain] = [proxy.outside(url), proxy.outside(url, "http")]
    for (const [HTTP_PROXY, target, why] of [
      [absent, secure, "the proxy in $HTTP_PROXY could not be reached (ECONNREFUSED)"],
      [absent, plain, "the proxy in $HTTP_PROXY could not be reached (ECONNREFUSED)"],
      [anonymous, secure, "the proxy in $HTTP_PROXY refused its user and password, or wants them (status 407)"],
      [anonymous, plain, "the proxy in $HTTP_PROXY refused its user and password, or wants them (status 407)"],
      [proxy.url, `${secure}:8443`, "the proxy in $HTTP_PROXY would not connect to it (status 403)"],
      [`127.0.0.1:${rude.address().port}`, secure, "the proxy in $HTTP_PROXY hung up"],
      ["socks5://ann:sesame@127.0.0.1:1", secure, "$HTTP_PROXY holds no http or https address of a proxy"],
      [proxy.url, secure, expect.stringContaining("file in $NODE_EXTRA_CA_CERTS")],
    ]) {
      setVariables({ HTTP_PROXY, http_proxy: "", HTTPS_PROXY: "", https_proxy: "" })
      expect(await proxyFetch(target).catch(describeNetworkError), target).toEqual(why)
    }
  })
})
