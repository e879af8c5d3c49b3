export interface ConditionRow {
  member: number
  details: string
}

export interface PastNeedsRow {
  member: number
  at: number
  needs: string
}

/** How `member` regards `other`. */
export interface RelationshipRow {
  member: number
  other: number
  trust: number
  rapport: number
  respect: number
  friction: number
  familiarity: number
  /** The messages that `member` has sent `other`, and when it sent the last. */
  interactions: number
  last_at: number | null
}

export interface CharacterRows {
  conditions: ConditionRow
  past_needs: PastNeedsRow
  relationships: RelationshipRow
}
