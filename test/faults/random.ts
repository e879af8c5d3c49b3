import { createHash } from "node:crypto"

/** A seeded generator. Each name has its own sequence, so that one actor's timing can't change another's choices. */
export class Random {
  private state: number

  constructor(seed: number, name: string) {
    this.state = createHash("sha256").update(`${seed} ${name}`).digest().readInt32LE() || 1
  }

  /** An integer from `min` to `max` inclusive, by xorshift. */
  between(min: number, max: number): number {
    this.state ^= this.state << 13
    this.state ^= this.state >>> 17
    this.state ^= this.state << 5
    return min + Math.floor(((this.state >>> 0) / 2 ** 32) * (max - min + 1))
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]
  }

  /**
   * Weighted sampling without replacement: deals from a deck with `counts` cards of each name, and refills it when it
   * is empty. Unlike independent draws, this brings up rare cards even in a short run. With `eachFirst`, one card of
   * each name is dealt before the first deck.
   */
  deck<Card extends string>(counts: Partial<Record<Card, number>>, { eachFirst = false } = {}): () => Card {
    let cards = eachFirst ? (Object.keys(counts) as Card[]) : []
    return () => {
      if (cards.length === 0) cards = Object.entries(counts).flatMap(([card, count]) => Array(count).fill(card))
      return cards.splice(this.between(0, cards.length - 1), 1)[0]
    }
  }
}
