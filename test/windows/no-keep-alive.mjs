// Wine 8 fails a connection on which TCP's keep-alive time is set, as Node's `fetch` does. Loaded only under Wine.
import { Socket } from "node:net"

Socket.prototype.setKeepAlive = function () {
  return this
}
