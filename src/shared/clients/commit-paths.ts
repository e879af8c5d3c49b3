/** What `git add` and `git commit` must write in a linked worktree, outside the worktree itself. */
export interface CommitPaths {
  writable: string[]
  /** What is inside those, and would let an agent choose the config of whoever runs git there next. */
  readOnly: string[]
}
