import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import { canonicalJson, hexOf, sha256 } from "../../../kernel/model/hash.ts"
import { inMebibytes } from "../../../kernel/model/limits.ts"
import { unseal } from "../../signing/dsse.ts"
import type { PublicKey } from "../../signing/key.ts"
import type { Submission } from "../log/entry.ts"
import { firstProblem } from "../log/problem.ts"
import type { Store } from "../sql/store.ts"
import { BODY_LIMIT_BYTES, Invalid, PAYLOAD_TYPE, TooLarge, Untrusted } from "./api.ts"

/** Where submissions go, and whose count. */
export interface Desk {
  readonly store: Store
  readonly tenant: string
  readonly trusted: ReadonlyArray<PublicKey>
}

interface Addressed {
  readonly id: string
  readonly tenant: string
}

const tooLarge = (): TooLarge => new TooLarge({ problem: `A body may have ${inMebibytes(BODY_LIMIT_BYTES)} at most.` })

/** What is past the limit is read and dropped, since a client that is cut off sees no answer. */
const bodyOf = (request: HttpServerRequest): Effect.Effect<string, TooLarge | Invalid> =>
  Effect.gen(function* () {
    if (Number(request.headers["content-length"]) > BODY_LIMIT_BYTES) return yield* tooLarge()
    const kept: Array<Uint8Array> = []
    const bytes = yield* Stream.runFold(request.stream, 0, (sum, piece) => {
      if (sum <= BODY_LIMIT_BYTES) kept.push(piece)
      return sum + piece.length
    }).pipe(Effect.mapError(() => new Invalid({ problem: "The body ends early." })))
    return bytes > BODY_LIMIT_BYTES ? yield* tooLarge() : Buffer.concat(kept).toString()
  })

const validate = <A extends Addressed>(
  { tenant, trusted }: Desk,
  schema: Schema.Schema<A>,
  body: string,
): Effect.Effect<readonly [A, Submission], Invalid | Untrusted> =>
  Effect.gen(function* () {
    const envelope = yield* Effect.try({
      try: () => canonicalJson(JSON.parse(body)),
      catch: () => new Invalid({ problem: "The body is not JSON." }),
    })
    const opened = unseal(PAYLOAD_TYPE, envelope, trusted)
    if (opened.status === "altered") return yield* new Untrusted({ problem: `It is not signed: ${opened.problem}.` })
    if (opened.status !== "trusted") {
      return yield* new Untrusted({ problem: "Its signer's signing.pub is not among the server's `trustedKeys`." })
    }
    const proposal = yield* Effect.mapError(
      Schema.decode(Schema.parseJson(schema))(opened.content, { onExcessProperty: "error" }),
      (error) => new Invalid({ problem: `It misses the schema at ${firstProblem(error)}.` }),
    )
    if (proposal.tenant !== tenant) return yield* new Invalid({ problem: "It is meant for another tenant." })
    return [proposal, { id: proposal.id, keyId: opened.keyId }] as const
  })

/** The request's proposal, if it is signed and sound. A rejection is logged, once for each body, without the body. */
export const admit = <A extends Addressed>(
  desk: Desk,
  schema: Schema.Schema<A>,
  request: HttpServerRequest,
): Effect.Effect<readonly [A, Submission], Invalid | Untrusted | TooLarge | WorkLedgerUnavailable> =>
  Effect.flatMap(bodyOf(request), (body) =>
    Effect.tapError(validate(desk, schema, body), ({ problem }) => {
      const digest = sha256(body)
      const id = `rejected-${hexOf(sha256(`${digest} ${problem}`))}`
      return desk.store.append({ type: "submission-rejected", digest, problem }, { id, keyId: null })
    }),
  )
