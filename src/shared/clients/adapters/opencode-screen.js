// Only a plugin of the terminal interface, which runs in another thread, can see which conversation is on screen,
// and whether a signal is what ends OpenCode. It is installed as earshot-screen.js.
export default {
  id: "earshot",
  async tui({ route, state, lifecycle }) {
    const channel = new BroadcastChannel("earshot")
    channel.onmessage = () => state.ready && channel.postMessage({ id: route.current.params?.sessionID })
    const endings = new BroadcastChannel("earshot-signals")
    const signals = ["SIGHUP", "SIGINT", "SIGTERM"]
    const tell = () => endings.postMessage({})
    for (const signal of signals) process.prependListener(signal, tell)
    lifecycle?.onDispose(() => {
      for (const signal of signals) process.off(signal, tell)
      endings.close()
      channel.close()
    })
  },
}
