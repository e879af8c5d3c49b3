import { BaseSequencer } from "vitest/node"

/** Starts first the files whose paths begin with these, in this order. A long one that started last would run alone. */
export function longestFirst(...prefixes: string[]) {
  return class extends BaseSequencer {
    async sort(files) {
      const { root } = this.ctx.config
      const rankOf = ({ moduleId }) => [...prefixes, ""].findIndex((prefix) => moduleId.startsWith(root + prefix))
      return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b))
    }
  }
}
