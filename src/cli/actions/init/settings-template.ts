/** A settings file to start from, and the lines that tell a person what is in it. */
export interface Start {
  settings: string
  summary: string[]
}

export function template(members: string): string {
  return `# This team's settings. All of it is optional, and an edit applies to the next command.

${members}

# Every rule that matches applies, in order.
# rules:
#   - name: security comes first
#     when: { from: security }   # also: to, kind, tag, contains, with
#     then: { priority: high }   # also: copy, wake, tag, mode, retain, deny

# What needs you can also go to Slack, Discord, ntfy or any address, after earshot trust.
# webhooks:
#   phone: https://ntfy.sh/a-topic-that-nobody-can-guess
#   slack: $SLACK_WEBHOOK

# timing:
#   reply: 30m   # the deadline of a request that gives none
#   lease: 60s   # a delivered message that isn't confirmed comes again after this
`
}

export const SETTINGS_TEMPLATE = template(`# members:
#   ralph: { role: lead, profile: Plans the work and sets priorities. }
#   tess: { role: tester, groups: [qa], profile: Writes and runs tests. }
#   counter: { run: { command: wc -w } }   # the hub runs it; also: model, acp, a2a`)

/** With `run`, the hub runs every member that way. The first member has it in full, and the others by a YAML alias. */
export function starterSettings(run?: Record<string, string>): string {
  const written = Object.entries(run ?? {}).map(([field, value]) => `${field}: ${JSON.stringify(value)}`)
  const first = run ? `\n    run: &model { ${written.join(", ")} }   # also: budget (tokens a day for each; 1m)` : ""
  const [same, sameInLine] = run ? ["\n    run: *model", ", run: *model"] : ["", ""]
  return template(`# A buffer stands in while its member rests.
members:
  ralph:
    role: lead
    voice: ralph
    buffer: sam
    profile: Plans the work, sets priorities and deadlines, and decides on scope.${first}
  ira:
    role: operations
    voice: ira
    buffer: noor
    profile: Deploys and rolls back releases, and looks after servers, builds and monitoring.${same}
  tess:
    role: tester
    voice: tess
    buffer: quinn
    profile: Writes and runs tests, reproduces bugs, and checks fixes and coverage.${same}
  sam: { role: deputy${sameInLine} }
  noor: { role: deputy${sameInLine} }
  quinn: { role: deputy${sameInLine} }`)
}
