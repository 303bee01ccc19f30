import * as Schema from "effect/Schema"
import { type Question, QUEUES, TRIAGE_DECISIONS } from "../../../kernel/model/question.ts"
import type { WorkOverview } from "../../../kernel/model/work-overview.ts"
import type { LogHead, LogSlice, Page, Receipt } from "../../../kernel/services/work-ledger.ts"
import { Count, VerdictRowSchema } from "../log/schemas.ts"

const { Array: List, Boolean: Flag, Literal, NullOr, String: Text, Struct } = Schema

export const pageSchema = <A>(item: Schema.Schema<A>): Schema.Schema<Page<A>> =>
  Struct({ items: List(item), next: NullOr(Text) })

export const ReceiptSchema: Schema.Schema<Receipt> = Struct({
  questions: List(Struct({ id: Text, field: Text, duplicate: Flag })),
})

export const QuestionSchema: Schema.Schema<Question> = Struct({
  id: Text,
  queue: Literal(...QUEUES),
  adapter: Text,
  unit: Text,
  field: Text,
  change: Text,
  openedAt: Text,
  openedBy: Text,
  seen: Count,
  verdictId: Text,
  evidenceBundleUrl: Text,
  fixtures: Count,
  open: Flag,
  decision: NullOr(Struct({ decision: Literal(...TRIAGE_DECISIONS), reason: Text, author: Text, at: Text })),
})

export const OverviewSchema: Schema.Schema<WorkOverview> = Struct({
  adapters: List(
    Struct({
      adapter: Text,
      units: List(
        Struct({
          unit: Text,
          newest: VerdictRowSchema,
          openQuestion: Flag,
          barred: NullOr(Literal("DIVERGED", "FIXTURE_ERASED", "BUNDLE_ERASED")),
        }),
      ),
      verdicts: Struct({ PARITY: Count, DIVERGED: Count, UNVERIFIABLE: Count }),
      selfChecksPassed: Count,
      unverifiable: Schema.Record({ key: Text, value: Count }),
      durationMs: NullOr(Struct({ p50: Count, p99: Count })),
      rules: Struct({ added: Count, retired: Count, addedInWindow: Count, retiredInWindow: Count }),
      oracles: VerdictRowSchema.fields.oracles,
    }),
  ),
  labBoots: List(Struct({ stack: Text, ready: Count, failed: Count })),
})

export const HeadSchema: Schema.Schema<LogHead> = Struct({ tenant: Text, size: Count, merkleRoot: Text })

export const SliceSchema: Schema.Schema<LogSlice> = Struct({
  entries: List(Struct({ hash: Text, body: Text })),
  projection: Schema.Record({ key: Text, value: Text }),
})
