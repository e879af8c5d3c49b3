import type { ServerResponse } from "node:http"

const MAX_UNSENT_BYTES = 64 * 1024 * 1024

/**
 * A response that its client doesn't read stays in the hub's memory. Past a limit on all of them together, the
 * connections that have stalled longest are cut. That loses nothing, since a call can be repeated with its key.
 */
export class StalledReaders {
  private readonly unsent = new Map<ServerResponse, number>()
  private bytes = 0

  /** Call this once the whole response has been written. */
  watch(response: ServerResponse): void {
    const size = response.writableLength
    if (size === 0 || response.closed) return
    this.unsent.set(response, size)
    this.bytes += size
    response.once("close", () => this.forget(response))
    for (const oldest of this.unsent.keys()) {
      if (this.bytes <= MAX_UNSENT_BYTES || oldest === response) return
      this.forget(oldest)
      // A pipelined response has no socket of its own yet, so the request's is used.
      oldest.req.socket.destroy()
    }
  }

  private forget(response: ServerResponse): void {
    this.bytes -= this.unsent.get(response) ?? 0
    this.unsent.delete(response)
  }
}
