import type { Observation } from "../../kernel/model/exchange.ts"
import type { Mask, RetentionClass } from "../../kernel/model/fixture.ts"
import type { Masking } from "../../kernel/services/masker.ts"
import type { MaskingSettings } from "../../kernel/settings/masking.ts"
import { encodeBody } from "../wire/encode.ts"
import type { MaskKey } from "./key.ts"
import { Known } from "./known.ts"
import { decodeObservation, decodeRequest, sharing, survives } from "./messages.ts"
import { Pass } from "./pass.ts"
import { Place } from "./place.ts"
import { RecordedPrecedent } from "./precedent.ts"
import { Recent } from "./recent.ts"
import { rulesHashOf } from "./sign-offs.ts"
import { Manifest, Tally } from "./tally.ts"
import { makeMint } from "./tokens.ts"

const retentionOf = (masks: ReadonlyArray<Mask>): RetentionClass =>
  masks.length === 0 ? "non-sensitive" : masks.some(({ kind }) => kind === "card") ? "PCI" : "PII"

/**
 * Each message is masked in two passes. The first goes by names and shapes. The second runs only if a secret from the
 * first may also stand somewhere else, and masks it there.
 */
export const makeMasking = (
  key: MaskKey,
  settings?: MaskingSettings,
  keepingBinary: ReadonlySet<string> = new Set(),
): Masking => {
  const mint = makeMint(key)
  const root = Place.root(settings)
  const recent = new Recent()
  const requestMint = { ...mint, text: (value: string) => recent.tokenOf(value) ?? mint.text(value) }

  const exchange: Masking["exchange"] = (className, rawRequest, rawObserved, rewrite) => {
    const decoding = { digest: mint.digest, keepsBinary: keepingBinary.has(className), rewrite }
    const manifest = new Manifest()
    const [asked, told] = [new Tally(requestMint, manifest), new Tally(mint, manifest)]
    let request = new Pass(root, asked).request(decodeRequest(rawRequest, decoding))
    if (asked.mayHold(recent.known)) request = new Pass(root, asked, recent.known).request(request)
    let observed = new Pass(root, told).observation(decodeObservation(rawObserved, decoding), request.path)
    observed = new Pass(root, asked).answers(observed)
    const known = new Known([...asked.secrets.values(), ...told.secrets.values()])
    if (asked.mayHold([known])) {
      const pass = new Pass(root, asked, [known])
      request = pass.request(request)
      observed = pass.answers(observed)
    }
    if (told.mayHold([known])) observed = new Pass(root, told, [known]).observation(observed, request.path)
    recent.remember(told.secrets)

    const masks = manifest.lines(known)
    const content = { class: className, request, observed, masks, retention: retentionOf(masks) }
    const answers = rawObserved.effects?.flatMap(({ answer }) => answer ?? []) ?? []
    const isIntact =
      asked.secrets.size === 0 &&
      survives(request, rawRequest) &&
      (observed.effects ?? [])
        .flatMap(({ answer }) => answer ?? [])
        .every((answer, at) => survives(answer, answers[at]!))
    return isIntact
      ? { content, secrets: told.secrets }
      : { content, sealed: { request: rawRequest, answers, secrets: asked.secrets }, secrets: told.secrets }
  }

  /** The secrets that the recording does not show. One that it does must stay readable in an answer too. */
  const unseenIn = (recorded: Observation, secrets: ReadonlyArray<string>, known: Known): Known => {
    const tally = new Tally(mint)
    new Pass(root, tally).observation(recorded, "", recorded.response)
    if (!tally.mayHold([known])) return known
    new Pass(root, tally, [known]).observation(recorded, "")
    const shown = new Set(tally.secrets.values())
    return new Known(secrets.filter((secret) => !shown.has(secret)))
  }

  const answer: Masking["answer"] = (fixture, rawObserved, sent, rewrite) => {
    const decoding = { digest: mint.digest, keepsBinary: keepingBinary.has(fixture.class), rewrite }
    const { request, observed: recorded } = fixture
    const precedent = new RecordedPrecedent(fixture, mint)
    const told = new Tally(mint)
    const first = new Pass(root, told, [], precedent)
    let observed = first.answers(
      first.observation(decodeObservation(rawObserved, decoding), request.path, recorded.response),
    )
    if (sent.size + told.secrets.size > 0) {
      const secrets = [...sent.values(), ...told.secrets.values()]
      const known = new Known(secrets)
      if (told.mayHold([known])) {
        const second = new Pass(root, told, [unseenIn(recorded, secrets, known)], precedent)
        observed = second.answers(second.observation(observed, request.path))
      }
    }
    return { observed: sharing(observed, recorded), secrets: told.secrets }
  }

  return {
    keyId: key.id,
    rulesHash: rulesHashOf(settings),
    exchange,
    answer,
    encode: ({ method, path, headers, body }) => {
      const { complete, ...encoded } = encodeBody(headers, body)
      return { request: { method, path, ...encoded }, complete }
    },
    encodeAnswers: ({ observed }) =>
      (observed.effects ?? []).flatMap(({ answer }) => {
        if (answer === undefined) return []
        const { headers, body } = encodeBody(answer.headers, answer.body)
        return [{ status: answer.status, headers, body }]
      }),
    text: (text) => {
      const tally = new Tally(mint)
      const masked = new Pass(root, tally).text(text)
      const known = [new Known(tally.secrets.values()), ...recent.known]
      return tally.mayHold(known) ? new Pass(root, tally, known).text(masked) : masked
    },
  }
}
