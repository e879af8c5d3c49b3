import { createHash } from "node:crypto"

/** Seeded choices. Each name has a stream of its own, so that one actor's pace doesn't change another's choices. */
export class Random {
  private state: number

  constructor(seed: number, name: string) {
    this.state = createHash("sha256").update(`${seed} ${name}`).digest().readInt32LE() || 1
  }

  /** A whole number from `least` to `most`, by xorshift. */
  between(least: number, most: number): number {
    this.state ^= this.state << 13
    this.state ^= this.state >>> 17
    this.state ^= this.state << 5
    return least + Math.floor(((this.state >>> 0) / 2 ** 32) * (most - least + 1))
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]
  }

  /**
   * Deals from a shuffled deck with so many cards of each name. Unlike dice, it brings up the rare ones in a short run.
   * With `eachFirst`, one card of each name comes before the first deck.
   */
  deck<Card extends string>(counts: Partial<Record<Card, number>>, { eachFirst = false } = {}): () => Card {
    let cards = eachFirst ? (Object.keys(counts) as Card[]) : []
    return () => {
      if (cards.length === 0) cards = Object.entries(counts).flatMap(([card, count]) => Array(count).fill(card))
      return cards.splice(this.between(0, cards.length - 1), 1)[0]
    }
  }
}
