import * as HttpApi from "@effect/platform/HttpApi"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiMiddleware from "@effect/platform/HttpApiMiddleware"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as HttpApiSecurity from "@effect/platform/HttpApiSecurity"
import * as OpenApi from "@effect/platform/OpenApi"
import * as Schema from "effect/Schema"
import { QUEUES } from "../../../kernel/model/question.ts"
import { HARNESS_VERSION } from "../../../kernel/model/version.ts"
import { PAGE_LIMIT } from "../../../kernel/services/work-ledger.ts"
import { LOG_VERSION } from "../log/entry.ts"
import {
  Count,
  Cursor,
  GateOutcomeSchema,
  Instant,
  Plain,
  PromotionRequestSchema,
  SubmissionId,
  VerdictRowSchema,
  WorkEventSchema,
} from "../log/schemas.ts"
import { HeadSchema, OverviewSchema, pageSchema, QuestionSchema, ReceiptSchema, SliceSchema } from "./views.ts"

const { Literal, optional, String: Text, Struct } = Schema

export const BODY_LIMIT_BYTES = 1024 * 1024

export const PAYLOAD_TYPE = "application/vnd.parity-harness.submission+json"

const addressed = { version: Literal(LOG_VERSION), id: SubmissionId, tenant: Text }

/** What a submission's envelope holds. It names its tenant and its own id, so it can be applied there only, and once. */
export const EventProposal = Struct({ ...addressed, event: WorkEventSchema })
export const PromotionProposal = Struct({ ...addressed, request: PromotionRequestSchema })

const Envelope = Struct({
  payload: Text,
  payloadType: Literal(PAYLOAD_TYPE),
  signatures: Schema.Tuple(Struct({ keyid: Text, sig: Text })),
}).annotations({ identifier: "Envelope", description: "A DSSE envelope, signed by a key that the server trusts." })
export type Envelope = typeof Envelope.Type

const problem = { problem: Text }
const status = (code: number): Record<symbol, number> => ({ [HttpApiSchema.AnnotationStatus]: code })

export class BadToken extends Schema.TaggedError<BadToken>()("BadToken", problem, status(401)) {}
export class Untrusted extends Schema.TaggedError<Untrusted>()("Untrusted", problem, status(403)) {}
export class NoMetrics extends Schema.TaggedError<NoMetrics>()("NoMetrics", problem, status(404)) {}
export class TooLarge extends Schema.TaggedError<TooLarge>()("TooLarge", problem, status(413)) {}
export class Invalid extends Schema.TaggedError<Invalid>()("Invalid", problem, status(422)) {}
export class Unavailable extends Schema.TaggedError<Unavailable>()("Unavailable", problem, status(503)) {}

export class Bearer extends HttpApiMiddleware.Tag<Bearer>()("parity-harness/Bearer", {
  failure: BadToken,
  security: { bearer: HttpApiSecurity.bearer },
}) {}

const CountParam = Schema.compose(Schema.NumberFromString, Count)
const paging = { after: optional(Cursor), limit: optional(CountParam) }

const Range = Struct({ after: CountParam, through: CountParam }).pipe(
  Schema.filter(({ after, through }) => through - after <= PAGE_LIMIT || `Ask for ${PAGE_LIMIT} positions at most`),
)

const submit = HttpApiGroup.make("submit")
  .add(HttpApiEndpoint.post("append", "/v1/events").setPayload(Envelope).addSuccess(ReceiptSchema))
  .add(HttpApiEndpoint.post("promote", "/v1/promotions").setPayload(Envelope).addSuccess(GateOutcomeSchema))
  .addError(Untrusted)
  .addError(TooLarge)
  .addError(Invalid)

const audit = HttpApiGroup.make("audit")
  .add(
    HttpApiEndpoint.get("verdicts", "/v1/verdicts")
      .setUrlParams(Struct({ ...paging, adapter: optional(Plain), unit: optional(Plain), verdictId: optional(Plain) }))
      .addSuccess(pageSchema(VerdictRowSchema)),
  )
  .add(
    HttpApiEndpoint.get("questions", "/v1/questions")
      .setUrlParams(
        Struct({
          ...paging,
          id: optional(Plain),
          adapter: optional(Plain),
          queue: optional(Literal(...QUEUES)),
          only: optional(Literal("open", "undelivered")),
        }),
      )
      .addSuccess(pageSchema(QuestionSchema)),
  )
  .add(
    HttpApiEndpoint.get("overview", "/v1/overview")
      .setUrlParams(Struct({ since: Instant }))
      .addSuccess(OverviewSchema),
  )
  .add(HttpApiEndpoint.get("head", "/v1/head").addSuccess(HeadSchema))
  .add(HttpApiEndpoint.get("read", "/v1/log").setUrlParams(Range).addSuccess(SliceSchema))
  .add(
    HttpApiEndpoint.get("metrics", "/metrics")
      .addSuccess(HttpApiSchema.Text({ contentType: "text/plain; version=0.0.4" }))
      .addError(NoMetrics),
  )
  .add(HttpApiEndpoint.get("openapi", "/openapi.json").addSuccess(Schema.Unknown))

export class Api extends HttpApi.make("work-ledger")
  .add(submit)
  .add(audit)
  .addError(Unavailable)
  .middleware(Bearer)
  .annotate(HttpApi.AdditionalSchemas, [
    EventProposal.annotations({ identifier: "EventProposal" }),
    PromotionProposal.annotations({ identifier: "PromotionProposal" }),
  ])
  .annotateContext(OpenApi.annotations({ title: "parity-harness work-ledger", version: HARNESS_VERSION })) {}
