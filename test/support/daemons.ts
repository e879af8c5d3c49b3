import { spawn } from "node:child_process"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import { expect, onTestFinished } from "vitest"

/** A port of loopback on which nothing listens just now. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address()
  await once(server.close(), "close")
  return port
}

/** Runs a server program until the test ends. Resolves once it accepts connections at `address`. */
export async function startDaemon([program, ...args]: string[], address, options = {}) {
  const daemon = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] })
  let output = ""
  for (const stream of [daemon.stdout, daemon.stderr])
    stream.on("data", (chunk) => {
      output += chunk
    })
  const closed = once(daemon, "close")
  onTestFinished(async () => {
    daemon.kill("SIGKILL")
    await closed
  })
  const accepts = async () => {
    const socket = connect(address)
    return once(socket, "connect").then(
      () => Boolean(socket.destroy()),
      () => output,
    )
  }
  await expect.poll(accepts).toBe(true)
  return daemon
}
