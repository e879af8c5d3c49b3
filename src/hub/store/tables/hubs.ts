export interface HubRows {
  /** On a shared database: earshot.yaml and the files that it names, by path. */
  settings: { files: string }
  /** What one hub knows of a member's connections to it. Only PostgreSQL has this table. */
  presences: { hub: number; member: number; details: string }
}
