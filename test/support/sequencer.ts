import { BaseSequencer } from "vitest/node"

// Files that start real processes take longest. If one of them started last, the other workers would sit idle.
const LONGEST_FIRST = ["/test/faults/", "/test/hub/", "/test/"]

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const { root } = this.ctx.config
    const rankOf = ({ moduleId }) => [...LONGEST_FIRST, ""].findIndex((folder) => moduleId.startsWith(root + folder))
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b))
  }
}
