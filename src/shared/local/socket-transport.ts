import { connect } from "node:net"
import { type HttpResponse, headersFor, type Transport } from "../../contract/transport.js"

/**
 * One request on the local hub's socket, for commands that make a call or two and exit: loading `node:http` would take
 * longer than all their work. HTTP/1.0 keeps it simple, since the answer is never chunked and ends with the connection.
 */
export const socketTransport: Transport = (endpoint, request) =>
  new Promise((resolve, reject) => {
    const headers = Object.entries({ host: "localhost", ...headersFor(endpoint, request) })
    const head = [`${request.method} ${request.path} HTTP/1.0`, ...headers.map(([name, value]) => `${name}: ${value}`)]
    const chunks: Buffer[] = []
    let failure = new Error("the hub hung up")
    const socket = connect({ path: endpoint.socket ?? "", signal: request.signal })
    socket.on("data", (chunk: Buffer) => {
      // Resolves without waiting for the close, which takes a few milliseconds. Most answers come in one chunk.
      const response = chunks.push(chunk) === 1 && parseResponse(chunk)
      if (response && "content-length" in response.headers) resolve(response)
    })
    socket.on("error", (error) => {
      failure = error
    })
    socket.on("close", () => {
      const response = parseResponse(Buffer.concat(chunks))
      return response ? resolve(response) : reject(failure)
    })
    socket.write(`${head.join("\r\n")}\r\n\r\n${request.body ?? ""}`)
  })

/** Null if the response is incomplete. */
function parseResponse(bytes: Buffer): HttpResponse | null {
  const headEnd = bytes.indexOf("\r\n\r\n")
  if (headEnd < 0) return null
  const [statusLine = "", ...lines] = bytes.toString("latin1", 0, headEnd).split("\r\n")
  const headers = Object.fromEntries(
    lines.map((line) => [line.slice(0, line.indexOf(":")).toLowerCase(), line.slice(line.indexOf(":") + 1).trim()]),
  )
  const body = bytes.subarray(headEnd + 4)
  if (body.length < Number(headers["content-length"] ?? 0)) return null
  return { status: Number(statusLine.split(" ")[1]), headers, body: body.toString() }
}
