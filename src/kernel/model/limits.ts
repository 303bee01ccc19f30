const MIB = 1024 * 1024

/** Input past one of these is refused, never truncated. docs/limits.md states each. */
export const LIMITS = {
  /** One body, on the wire and again after content-encoding. */
  bodyBytes: 128 * MIB,
  /** Levels of arrays, objects or elements in one body. */
  nesting: 1000,
  /** A traffic file whose format has to be read whole. */
  trafficFileBytes: 400 * MIB,
} as const

export const inMebibytes = (bytes: number): string => `${bytes / MIB} MiB`
