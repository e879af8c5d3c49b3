import { type Environment, outputOf, type Place } from "./command.js"

/** One tmux pane, running one command, on the server at `socket`. */
export class Terminal {
  private constructor(
    private readonly tmux: (...args: string[]) => Promise<string>,
    readonly pane: string,
    readonly pid: number,
  ) {}

  static async open(
    socket: string,
    server: Place,
    command: string[],
    cwd: string,
    env: Environment,
  ): Promise<Terminal> {
    const tmux = (...args: string[]) => outputOf(["tmux", "-u", "-f", "/dev/null", "-S", socket, ...args], server)
    const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`)
    const created = await tmux(
      // The last screen of a client that crashed is the best clue to why.
      ...["set-option", "-g", "remain-on-exit", "on", ";"],
      // Any wider, and OpenCode puts a sidebar beside its input box.
      ...["new-session", "-d", "-x", "120", "-y", "50", "-c", cwd, "-P", "-F", "#{pane_id} #{pane_pid}"],
      ...["env", ...assignments, ...command].map(keepTrailingSemicolon),
    )
    const [pane = "", pid] = created.trim().split(" ")
    return new Terminal(tmux, pane, Number(pid))
  }

  static async find(session: string, server: Place): Promise<Terminal> {
    const tmux = (...args: string[]) => outputOf(["tmux", "-u", ...args], server)
    const [pane = "", pid] = (await tmux("list-panes", "-t", `=${session}`, "-F", "#{pane_id} #{pane_pid}"))
      .trim()
      .split(" ")
    return new Terminal(tmux, pane, Number(pid))
  }

  screen({ styled = false } = {}): Promise<string> {
    return this.tmux("capture-pane", "-p", "-t", this.pane, ...(styled ? ["-e"] : []))
  }

  async type(text: string): Promise<void> {
    await this.tmux("send-keys", "-t", this.pane, "-l", "--", keepTrailingSemicolon(text))
  }

  /** Takes tmux's key names, such as `Enter`, `Escape` and `C-u`. */
  async press(...keys: string[]): Promise<void> {
    await this.tmux("send-keys", "-t", this.pane, ...keys)
  }

  async hasExited(): Promise<boolean> {
    return (await this.tmux("display-message", "-p", "-t", this.pane, "#{pane_dead}")).trim() === "1"
  }
}

/** tmux takes an argument's last `;` for the end of its own command. */
function keepTrailingSemicolon(argument: string): string {
  return argument.replace(/;$/, "\\;")
}
