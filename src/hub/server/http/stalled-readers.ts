import type { ServerResponse } from "node:http"

const MOST_BYTES = 64 * 1024 * 1024

/**
 * An answer that its client doesn't read stays in the hub's memory. Past a limit for all of them, the connections that
 * have stalled longest are cut. That loses nothing: a call can be repeated with its key.
 */
export class StalledReaders {
  private readonly unsent = new Map<ServerResponse, number>()
  private bytes = 0

  /** For a response that has been written whole. */
  watch(response: ServerResponse): void {
    const size = response.writableLength
    if (size === 0 || response.closed) return
    this.unsent.set(response, size)
    this.bytes += size
    response.once("close", () => this.forget(response))
    for (const oldest of this.unsent.keys()) {
      if (this.bytes <= MOST_BYTES || oldest === response) return
      this.forget(oldest)
      // One that waits behind another on its connection has no socket yet.
      oldest.req.socket.destroy()
    }
  }

  private forget(response: ServerResponse): void {
    this.bytes -= this.unsent.get(response) ?? 0
    this.unsent.delete(response)
  }
}
