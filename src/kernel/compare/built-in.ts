/** Transport and tracing headers: they describe the connection or the server, not the answer. */
export const UNCOMPARED_HEADERS: ReadonlyArray<string> = [
  "accept-ranges",
  "age",
  "alt-svc",
  "b3",
  "cf-ray",
  "connection",
  "content-encoding",
  "content-length",
  "date",
  "etag",
  "keep-alive",
  "server",
  "server-timing",
  "traceparent",
  "traceresponse",
  "tracestate",
  "trailer",
  "transfer-encoding",
  "via",
  "x-amzn-requestid",
  "x-amzn-trace-id",
  "x-b3-parentspanid",
  "x-b3-sampled",
  "x-b3-spanid",
  "x-b3-traceid",
  "x-cloud-trace-context",
  "x-correlation-id",
  "x-envoy-upstream-service-time",
  "x-powered-by",
  "x-request-id",
  "x-response-time",
  "x-runtime",
  "x-trace-id",
]

/** On an outbound call, these describe the HTTP client in the same way. */
export const UNCOMPARED_CALL_HEADERS: ReadonlyArray<string> = [
  "accept",
  "accept-encoding",
  "accept-language",
  "expect",
  "host",
  "sec-fetch-mode",
  "user-agent",
]

/** On a message, only these are left out. */
export const TRACING_HEADER = /^(?:traceparent|tracestate|b3|x-b3-\w+)$/i

/** What every comparison leaves out, whatever the rules. */
export const BUILT_IN_NORMALIZATIONS: ReadonlyArray<string> = [
  "Bodies are compared after content-encoding and charset, so content-type is compared without its charset and boundary, and vary without accept-encoding.",
  "JSON is compared by exact value: key order, white space, escapes and the spelling of a number do not count.",
  "In XML, prefixes, attribute order, comments and white space between elements do not count.",
  "In forms and multipart bodies, the order of differently named fields does not count. In event streams, comments do not.",
  "Each side's own origin counts as the same text, shown as own-origin.invalid. A Location may leave it out.",
  "The order and letter case of header names do not count, and repeats of one header are joined.",
  "The items of allow, vary, cache-control and the access-control lists may come in any order, and so may the parameters of content-type, content-disposition and link, quoted or not. A cookie's domain is compared without a leading dot.",
  "Side effects keep their order within one message key or one row, but not across them.",
  "On messages, W3C and B3 tracing headers are not compared.",
  `On outbound calls, these headers are not compared either: ${UNCOMPARED_CALL_HEADERS.join(", ")}.`,
]
