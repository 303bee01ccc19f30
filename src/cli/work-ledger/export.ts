import * as Effect from "effect/Effect"
import { workspaceLayer } from "../../adapters/config/workspace.ts"
import { WorkLedgerLive } from "../../evidence/work-ledger/live.ts"
import { type Exported, exportLog } from "../../evidence/work-ledger/replay/export.ts"
import { plural, shellWord } from "../../kernel/model/text.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { command, flag, type Outcome } from "../frame/command.ts"

const outcomeOf = (exported: Exported): Outcome => {
  const { file, events, merkleRoot, damage } = exported
  if (damage !== undefined) {
    const text = `✗ The work-ledger does not verify: ${damage}.\nWhat it holds is in ${file}. Replay your last export into a new database with \`harness work-ledger replay\`.`
    return { json: exported, text, exitCode: 1 }
  }
  const next = `harness work-ledger replay --fixture ${shellWord(file)} --connection file:copy.db --report report.json`
  return {
    json: exported,
    text: `✓ ${plural(events, "event")} written to ${file}\nMerkle root: ${merkleRoot}\nNext: \`${next}\` proves that it restores.`,
  }
}

export default command(
  "export",
  {
    summary: "Check the work-ledger's chains, and write its events as NDJSON. Exits 1 if they do not verify.",
    example: "harness work-ledger export --out work-ledger.ndjson",
  },
  { out: flag("out", "The file to write.") },
  ({ out }) =>
    Effect.flatMap(WorkLedger, (work) => exportLog(work, out)).pipe(
      Effect.map(outcomeOf),
      Effect.provide(WorkLedgerLive),
      Effect.provide(workspaceLayer()),
    ),
)
