import type { Observation } from "../../kernel/model/exchange.ts"
import type { Mask, RetentionClass } from "../../kernel/model/fixture.ts"
import type { Masking, Rewrite } from "../../kernel/services/masker.ts"
import type { MaskingSettings } from "../../kernel/settings/masking.ts"
import type { Decoding } from "../wire/decode.ts"
import { encodeBody } from "../wire/encode.ts"
import type { MaskKey } from "./key.ts"
import { Known, mayHold } from "./known.ts"
import { withoutTokens } from "./literal.ts"
import { decodeObservation, decodeRequest, sharing, survives } from "./messages.ts"
import { Pass } from "./pass.ts"
import { Place } from "./place.ts"
import { RecordedPrecedent } from "./precedent.ts"
import { Recent } from "./recent.ts"
import { recoverSecrets } from "./recovery.ts"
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
  const decodingOf = (className: string, rewrite: Rewrite): Decoding => ({
    digest: mint.digest,
    keepsBinary: keepingBinary.has(className),
    rewrite: (text) => rewrite(withoutTokens(text)),
  })

  const exchange: Masking["exchange"] = (className, rawRequest, rawObserved, rewrite) => {
    const decoding = decodingOf(className, rewrite)
    const manifest = new Manifest()
    const [asked, told] = [new Tally(requestMint, manifest), new Tally(mint, manifest)]
    let request = new Pass(root, asked).request(decodeRequest(rawRequest, decoding))
    if (mayHold(asked.left, recent.known)) request = new Pass(root, asked, recent.known).request(request)
    let observed = new Pass(root, told).observation(decodeObservation(rawObserved, decoding), request.path)
    observed = new Pass(root, asked).answers(observed)
    const known = new Known([...asked.secrets.values(), ...told.secrets.values()])
    if (mayHold(asked.left, [known])) {
      const pass = new Pass(root, asked, [known])
      request = pass.request(request)
      observed = pass.answers(observed)
    }
    if (mayHold(told.left, [known])) observed = new Pass(root, told, [known]).observation(observed, request.path)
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

  /** A secret that the recording shows must stay readable in an answer too, or equal values would differ. */
  const forgetShown = (known: Known, recorded: Observation): void => {
    const { response, effects = [] } = recorded
    const body = response.body.kind === "text" ? response.body.text : JSON.stringify(response.body)
    if (!mayHold([body, JSON.stringify([response.headers, effects])], [known])) return
    const shown = new Tally(mint)
    new Pass(root, shown, [known]).observation(recorded, "")
    const forgotten = [...shown.secrets.values()].filter((secret) => known.forget(secret))
    // A shorter secret may stand inside one of those.
    if (forgotten.length > 0) forgetShown(known, recorded)
  }

  const answer: Masking["answer"] = (fixture, rawObserved, sent, rewrite) => {
    const decoding = decodingOf(fixture.class, rewrite)
    const { request, observed: recorded } = fixture
    const precedent = new RecordedPrecedent(fixture, mint)
    const told = new Tally(mint)
    const masked = (observed: Observation, known: ReadonlyArray<Known>): Observation => {
      const pass = new Pass(root, told, known, precedent)
      return pass.answers(pass.observation(observed, request.path, recorded.response))
    }
    let observed = masked(decodeObservation(rawObserved, decoding), [])
    if (told.left.length > 0 && fixture.masks.length + sent.size + told.secrets.size > 0) {
      const differs = observed.response.status !== recorded.response.status
      const recovered = recoverSecrets(recorded, told.left, [sent, told.secrets], mint, differs)
      const known = new Known([...sent.values(), ...told.secrets.values(), ...recovered])
      if (mayHold(told.left, [known])) {
        forgetShown(known, recorded)
        observed = masked(observed, [known])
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
    tokensFor: (value) => (/^\d+$/.test(value) ? [mint.text(value), mint.number(value)] : [mint.text(value)]),
    text: (text) => {
      const tally = new Tally(mint)
      const masked = new Pass(root, tally).text(text)
      const known = [new Known(tally.secrets.values()), ...recent.known]
      return mayHold(tally.left, known) ? new Pass(root, tally, known).text(masked) : masked
    },
  }
}
