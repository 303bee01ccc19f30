import * as AiError from "@effect/ai/AiError"
import * as LanguageModel from "@effect/ai/LanguageModel"
import type * as Prompt from "@effect/ai/Prompt"
import type * as Response from "@effect/ai/Response"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"

export interface Endpoint {
  /** The base, such as `http://127.0.0.1:11434/v1`. */
  readonly url: string
  readonly model: string
  readonly apiKey: string | undefined
  readonly maxOutputTokens: number
}

const Count = Schema.optionalWith(Schema.NonNegativeInt, { nullable: true })
const Completion = Schema.parseJson(
  Schema.Struct({
    choices: Schema.NonEmptyArray(
      Schema.Struct({ message: Schema.Struct({ content: Schema.NullishOr(Schema.String) }) }),
    ),
    usage: Schema.optionalWith(Schema.Struct({ prompt_tokens: Count, completion_tokens: Count }), { nullable: true }),
  }),
)

const LONGEST_REPLY = 1 << 20

/** An endpoint's own words are left out, since they may repeat the key. */
const failed = (description: string): AiError.UnknownError =>
  new AiError.UnknownError({ module: "ChatCompletions", method: "generateText", description })

const messagesOf = (prompt: Prompt.Prompt): Array<object> =>
  prompt.content.map(({ role, content }) => ({
    role,
    content:
      typeof content === "string" ? content : content.map((part) => (part.type === "text" ? part.text : "")).join(""),
  }))

const post = (
  { url, apiKey }: Endpoint,
  body: object,
): Effect.Effect<{ status: number; text: string }, AiError.UnknownError> =>
  Effect.tryPromise({
    try: async (signal) => {
      const response = await fetch(`${url.replace(/(?:\/chat\/completions)?\/?$/, "")}/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(apiKey ? { authorization: `Bearer ${apiKey}` } : {}) },
        body: JSON.stringify(body),
        redirect: "manual",
        signal,
      })
      let text = ""
      for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        if ((text += piece).length > LONGEST_REPLY) break
      }
      return { status: response.status, text }
    },
    catch: () => failed("the endpoint cannot be reached"),
  })

const complete = (
  endpoint: Endpoint,
  prompt: Prompt.Prompt,
): Effect.Effect<Array<Response.PartEncoded>, AiError.UnknownError> =>
  Effect.gen(function* () {
    const request = { model: endpoint.model, messages: messagesOf(prompt) }
    let reply = yield* post(endpoint, { ...request, max_tokens: endpoint.maxOutputTokens })
    // Most servers know only the older name of the limit, and OpenAI's reasoning models only the newer.
    if (reply.status === 400 && reply.text.includes("max_completion_tokens")) {
      reply = yield* post(endpoint, { ...request, max_completion_tokens: endpoint.maxOutputTokens })
    }
    if (reply.status !== 200) return yield* failed(`the endpoint answered ${reply.status}`)
    const { choices, usage } = yield* Effect.mapError(Schema.decode(Completion)(reply.text), () =>
      failed("the endpoint's answer is no chat completion"),
    )
    const counts = { inputTokens: usage?.prompt_tokens, outputTokens: usage?.completion_tokens, totalTokens: undefined }
    return [
      { type: "text", text: choices[0].message.content ?? "" },
      { type: "finish", reason: "unknown", usage: counts },
    ]
  })

/** A model behind `/chat/completions`. @effect/ai-openai speaks only `/responses`, which few compatible servers have. */
export const chatModel = (endpoint: Endpoint): Effect.Effect<LanguageModel.Service> =>
  LanguageModel.make({
    generateText: ({ prompt }) => complete(endpoint, prompt),
    streamText: () => Stream.fail(failed("advisory triage does not stream")),
  })
