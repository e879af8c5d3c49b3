import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { createServer, request } from "node:http"
import { join } from "node:path"
import { pipeline } from "node:stream"
import { createSecureContext, TLSSocket } from "node:tls"
import { onTestFinished } from "vitest"
import { freePort, startDaemon } from "./daemons.js"
import { findProgram } from "./prerequisites.js"
import { temporaryFolder } from "./temporary-folder.js"

export const TINYPROXY = findProgram("tinyproxy")

/**
 * A real tinyproxy, which wants a password and tunnels only to port 443. Behind it, `outside(url)` gives a server on
 * loopback a name that only the proxy can reach, with TLS. `env` has what a process needs to get there.
 */
export async function startProxy() {
  const folder = temporaryFolder()
  const [key, certificate, settings] = ["key.pem", "certificate.pem", "tinyproxy.conf"].map((name) =>
    join(folder, name),
  )
  const subject = ["-subj", "/CN=outside", "-addext", "subjectAltName=DNS:*.outside.test"]
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key]
  execFileSync("openssl", ["req", "-x509", ...newKey, ...subject, "-out", certificate], { stdio: "pipe" })
  const { port: upstream, reached } = await startOutside({ key: readFileSync(key), cert: readFileSync(certificate) })
  const port = await freePort()
  const lines = [`Port ${port}`, "Listen 127.0.0.1", "Timeout 600", "ConnectPort 443", "BasicAuth ann open-sesame"]
  writeFileSync(settings, `${[...lines, `Upstream http 127.0.0.1:${upstream}`].join("\n")}\n`)
  await startDaemon([TINYPROXY, "-d", "-c", settings], { host: "127.0.0.1", port })
  const url = `http://ann:open-sesame@127.0.0.1:${port}`
  return {
    url,
    env: { HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: certificate },
    outside: (address, scheme = "https") =>
      address.replace(/^http:\/\/127\.0\.0\.1:(\d+)/, `${scheme}://p$1.outside.test`),
    /** The hosts that were asked for through the proxy. */
    reached,
  }
}

/** What the proxy takes for the next one on its way. It finds the port on loopback in the host's name. */
async function startOutside(identity) {
  const reached = []
  const server = createServer((incoming, response) => {
    const { host, pathname, search } = new URL(incoming.url, `https://${incoming.headers.host}`)
    reached.push(host)
    const port = Number(/^p(\d+)\.outside\.test$/.exec(host)[1])
    // A hub on loopback answers only to loopback names.
    const headers = { ...incoming.headers, host: `127.0.0.1:${port}` }
    const target = { host: "127.0.0.1", port, path: pathname + search, method: incoming.method, headers }
    const onward = request(target, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {}),
    )
    pipeline(
      incoming,
      onward.on("error", () => response.destroy()),
      () => {},
    )
  })
  server.on("connect", (_, socket) => {
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n")
    server.emit("connection", new TLSSocket(socket, { isServer: true, secureContext: createSecureContext(identity) }))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  return { port: server.address().port, reached }
}
