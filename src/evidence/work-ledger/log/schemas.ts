import * as Schema from "effect/Schema"
import { LOCAL_REFUSALS, type PromotionRequest, REFUSALS } from "../../../kernel/model/promotion.ts"
import { TRIAGE_DECISIONS } from "../../../kernel/model/question.ts"
import type { VerdictRow, WorkEvent } from "../../../kernel/model/work-event.ts"
import { type Entry, LOG_VERSION } from "./entry.ts"

const { Array: List, Boolean: Flag, Literal, NullOr, String: Text, Struct } = Schema

const matching = (pattern: RegExp, description: string): Schema.Schema<string> =>
  Text.pipe(Schema.pattern(pattern, { description, message: () => `Expected ${description}` }))

const Name = matching(/^[A-Za-z0-9][\w.-]{0,199}$/, "a name of letters, digits, dots, dashes and underscores")
/** For a column: PostgreSQL stores neither a NUL nor a lone surrogate. */
export const Plain = matching(/^[^\0\p{Cs}]*$/u, "well-formed text")
/** In one spelling, so that text order is time order. */
export const Instant = matching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/, "a time such as 2026-01-31T12:00:00.000Z")
/** A page's `next`: a position, and then any id. */
export const Cursor = matching(/^\d{1,15}(\.[\w-]+)?$/, "the `next` of a page")
const Fraction = Schema.Number.pipe(Schema.between(0, 1))
const Amount = Schema.Number.pipe(Schema.between(0, Number.MAX_SAFE_INTEGER))
export const Count = Schema.Number.pipe(
  Schema.filter((count) => (Number.isSafeInteger(count) && count >= 0) || "Expected a count", {
    jsonSchema: { type: "integer", minimum: 0 },
  }),
)

const ofUnit = { adapter: Name, unit: Name }
const inputs = { candidateHash: Plain, fixtureSetHash: NullOr(Plain), ruleSetHash: Plain, configHash: Plain }
const subject = { ...ofUnit, ...inputs, author: Plain }

export const VerdictRowSchema = Struct({
  verdictId: Name,
  ...ofUnit,
  verdict: Literal("PARITY", "DIVERGED", "UNVERIFIABLE"),
  unverifiableReason: NullOr(Name),
  parityRate: Fraction,
  threshold: Fraction,
  declaredThreshold: Fraction,
  sampleSize: Count,
  evidenceBundleUrl: Plain,
  selfCheckPassed: Flag,
  verifiedAt: Instant,
  harnessVersion: Plain,
  ...inputs,
  candidateChanged: Flag,
  recordedAt: NullOr(Text),
  staleAt: NullOr(Instant),
  durationMs: Amount,
  divergences: List(Struct({ signature: Text, field: Text, change: Text, count: Count })),
  oracles: List(
    Struct({
      name: Text,
      source: Text,
      window: Struct({ from: Text, to: Text }),
      posted: Count,
      noPostingExpected: Count,
      gaps: Count,
      unverifiable: Count,
      threshold: Fraction,
    }),
  ),
}) satisfies Schema.Schema<VerdictRow>

const WorkEventUnion = Schema.Union(
  Struct({ type: Literal("verdict"), ...VerdictRowSchema.fields }),
  Struct({
    type: Literal("rule-changed"),
    adapter: Name,
    action: Literal("add", "retire"),
    ruleId: Text,
    field: Text,
    reason: Text,
    author: Text,
    ruleSetHash: Text,
  }),
  Struct({ type: Literal("sign-off"), adapter: Name, class: Text, by: Text, reason: Text, maskingRulesHash: Text }),
  Struct({ type: Literal("threshold-override"), ...ofUnit, declared: Amount, used: Amount, author: Text }),
  Struct({
    type: Literal("lab-boot"),
    stack: Plain,
    result: Literal("READY", "FAILED"),
    durationMs: Amount,
    digest: Text,
  }),
  Struct({
    type: Literal("fixtures"),
    action: Literal("erase", "expire", "purge", "quarantine", "archive", "pci-read"),
    adapter: Plain,
    unit: Plain,
    fixtureSetHash: Plain,
    count: Count,
    author: Text,
  }),
  Struct({
    type: Literal("triage-decision"),
    ...ofUnit,
    questionId: Name,
    decision: Literal(...TRIAGE_DECISIONS),
    reason: Text,
    author: Text,
  }),
  Struct({ type: Literal("question-delivered"), ...ofUnit, questionId: Name }),
)

export const WorkEventSchema: Schema.Schema<WorkEvent> = WorkEventUnion

export const PromotionRequestSchema: Schema.Schema<PromotionRequest> = Struct({
  ...subject,
  obstacle: Schema.optional(Literal(...LOCAL_REFUSALS)),
})

export const GateOutcomeSchema = Schema.Union(
  Struct({ type: Literal("promotion"), ...subject, verdictId: Name }),
  Struct({ type: Literal("refusal"), ...subject, reason: Literal(...REFUSALS), verdictId: NullOr(Name) }),
)

export const SubmissionId = Name

export const EntrySchema: Schema.Schema<Entry> = Struct({
  version: Literal(LOG_VERSION),
  position: Schema.Number,
  chain: Text,
  sequence: Schema.Number,
  previous: NullOr(Text),
  at: Instant,
  event: Schema.Union(
    ...WorkEventUnion.members,
    ...GateOutcomeSchema.members,
    Struct({ type: Literal("submission-rejected"), digest: Text, problem: Text }),
  ),
  submission: Schema.optional(Struct({ id: SubmissionId, keyId: NullOr(Text) })),
})
