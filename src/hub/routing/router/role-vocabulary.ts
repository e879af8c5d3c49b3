// Query expansion for profiles: the vocabulary of common software roles, so that a bare role routes well untrained.
import { stemOf, wordSet } from "./tokenize.js"

const ROLES: readonly { titles: string; subjects: string }[] = [
  {
    titles: "database databases db dba sql postgres postgresql mysql sqlite",
    subjects: `database db sql query index schema migration table column row join transaction deadlock postgres
      postgresql mysql sqlite mongodb redis orm replica backup vacuum constraint`,
  },
  {
    titles: "tester test tests testing qa quality",
    subjects: `test qa flaky coverage regression assertion fixture mock e2e suite reproduce repro jest vitest pytest
      playwright cypress`,
  },
  {
    titles: "frontend front web ui css react",
    subjects: `frontend ui css html react vue svelte button layout component page browser modal form dropdown render
      responsive style stylesheet accessibility font navbar sidebar safari firefox chrome click scroll`,
  },
  {
    titles: "backend server api",
    subjects: "backend server api endpoint route handler request response http graphql grpc middleware webhook cache",
  },
  {
    titles: "devops ops operations sre infra infrastructure deploy deployment platform",
    subjects: `deploy ci pipeline docker container kubernetes k8s helm terraform staging production prod rollback
      outage incident monitoring alert dns certificate aws gcp azure cluster infrastructure release nginx disk`,
  },
  {
    titles: "security appsec infosec",
    subjects: `security secure vulnerability vulnerable cve xss csrf injection exploit auth authentication password
      secret credential encryption permission oauth tls attack`,
  },
  {
    titles: "docs documentation writer",
    subjects: "doc docs document documentation readme changelog guide tutorial manual typo wording docstring",
  },
  {
    titles: "designer design ux",
    subjects: "design ux mockup wireframe figma colour color palette icon logo typography usability",
  },
  { titles: "reviewer review reviews", subjects: "review pr diff approve merge patch" },
  { titles: "architect", subjects: "architecture design structure module boundary tradeoff coupling" },
  {
    titles: "lead anchor manager planner coordinator pm",
    subjects: "plan priority prioritize roadmap deadline milestone scope schedule assign decide backlog",
  },
  {
    titles: "developer dev coder programmer implementer builder",
    subjects: "implement code refactor bug fix feature function compile",
  },
  { titles: "researcher research", subjects: "research investigate compare paper survey alternative literature" },
  { titles: "analyst analytics", subjects: "analytics metric dashboard chart report funnel statistics dataset etl" },
  { titles: "ml ai", subjects: "model training inference embedding prompt llm dataset gpu" },
  { titles: "mobile ios android", subjects: "mobile ios android iphone swift kotlin xcode emulator" },
  { titles: "performance perf", subjects: "performance slow latency throughput memory cpu benchmark profiling" },
]

const STEMS_BY_TITLE = new Map(
  ROLES.flatMap(({ titles, subjects }) =>
    [...wordSet(titles)].map((title) => [title, [...wordSet(subjects)].map(stemOf)]),
  ),
)

// These titles count only in a label, since in a sentence they may mean anything:
// "the quality of the front page", "a package manager".
const AMBIGUOUS_TITLES = wordSet(`
  quality front web server api platform design review reviews lead anchor manager planner coordinator pm builder
  developer dev writer research ai performance operations
`)

/** The stems that a word of a profile implies. A label is a name, role, skill or subject, as opposed to prose. */
export function impliedStems(word: string, isLabel: boolean): readonly string[] {
  if (!isLabel && AMBIGUOUS_TITLES.has(word)) return []
  return STEMS_BY_TITLE.get(word) ?? []
}
