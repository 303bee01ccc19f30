import { columns } from "./columns.ts"
import type { Command, Group } from "./command.ts"

interface Entry {
  readonly summary: string
  readonly load: () => Promise<{ readonly default: Command | Group }>
}

/** Every command, loaded only when it runs. */
export const COMMANDS: Readonly<Record<string, Entry>> = {
  init: { summary: "Write a commented harness.config.ts", load: () => import("../init.ts") },
  mask: { summary: "Sign off the masking of a fixture class", load: () => import("../mask.ts") },
  record: { summary: "Record what legacy does into a new fixture set", load: () => import("../record.ts") },
  selfcheck: {
    summary: "Compare legacy with itself, and propose rules for its noise",
    load: () => import("../selfcheck.ts"),
  },
  normalize: { summary: "Add, list and retire normalization rules", load: () => import("../normalize.ts") },
  verify: {
    summary: "Replay a fixture set against the rewrite, and give a verdict",
    load: () => import("../verify.ts"),
  },
  explain: { summary: "Show a verdict's evidence", load: () => import("../explain.ts") },
  audit: { summary: "Check a bundle, and derive its verdict again", load: () => import("../audit.ts") },
  promote: { summary: "Promote a unit whose current verdict is PARITY", load: () => import("../promote.ts") },
  triage: { summary: "List and decide the questions that verdicts opened", load: () => import("../triage.ts") },
  report: { summary: "Show coverage and health for each adapter", load: () => import("../report.ts") },
  lab: { summary: "Boot, stop and check a pinned legacy stack", load: () => import("../lab.ts") },
  fixtures: {
    summary: "List, scan, expire, erase, purge and archive fixture sets",
    load: () => import("../fixtures.ts"),
  },
  "work-ledger": { summary: "Serve, export and replay the work-ledger", load: () => import("../work-ledger.ts") },
  worker: { summary: "Take shards of a verify from Temporal", load: () => import("../worker.ts") },
}

export const overview = (): string =>
  [
    "harness: proof that a rewrite does what the legacy service did.",
    "",
    "Usage: harness <command> [--ci]",
    "",
    ...columns(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary])),
    "",
    "With --ci, stdout is one JSON object.",
    "Exit codes: 0 PARITY or done, 1 DIVERGED, 2 UNVERIFIABLE, 3 no verdict, 4 self-check failed.",
    "",
    "Start with `harness init`. `harness <command> --help` gives options and an example.",
  ].join("\n")
