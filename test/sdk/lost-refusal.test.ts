import { createServer, request } from "node:http"
import { expect, onTestFinished, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { sdk } from "../support/sdk.js"

test("a send whose refusal is lost is refused again on the retry, so it can't arrive after later sends", async () => {
  const repo = newRepository()
  const { url, token } = await repo.json("token", "create", "ralph")
  let loseNextAnswer: (() => Promise<unknown>) | null = null
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers } = incoming
    const meanwhile = method === "POST" ? loseNextAnswer : null
    if (meanwhile) loseNextAnswer = null
    const passOn = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers))
    const lose = () => meanwhile().then(() => outgoing.destroy())
    incoming.pipe(request(url + incoming.url, { method, headers }, meanwhile ? lose : passOn))
  })
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => void proxy.close())
  const ralph = await sdk.connect({ url: `http://127.0.0.1:${proxy.address().port}`, token })
  onTestFinished(() => ralph.close())

  loseNextAnswer = () => repo.json("join", "sam")
  const [deploy, stillUnknown, cancel] = await Promise.allSettled([
    ralph.send(["tess", "sam"], "Deploy."),
    ralph.send("nobody", "Hello."),
    ralph.send("tess", "Don't deploy."),
  ])
  expect(deploy.reason).toMatchObject({ code: "unknown_name", message: expect.stringContaining("It was not stored") })
  expect(stillUnknown.reason.message).toContain('"nobody"')
  expect(cancel.value).toMatchObject({ duplicate: true })
  expect((await repo.json("read", "--as", "tess")).messages).toMatchObject([{ text: "Don't deploy." }])
  expect(await ralph.send(["tess", "sam"], "Deploy.")).toMatchObject({ duplicate: false })
})
