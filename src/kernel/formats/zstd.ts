import { Decompress } from "fzstd"
import { inMebibytes } from "../model/limits.ts"

/** A streaming decoder that refuses a frame whose window is larger than `maxWindow`. */
export const zstdDecoder = (maxWindow: number, onBlock: (block: Uint8Array) => void): Decompress => {
  const decoder = new Decompress((block) => {
    // fzstd has no limit on the window, and first touches it after this call.
    const window = (decoder as unknown as { readonly s?: { readonly w?: Uint8Array } }).s?.w?.length ?? 0
    if (window > maxWindow) throw new Error(`it needs a window of more than ${inMebibytes(maxWindow)}`)
    onBlock(block)
  })
  return decoder
}
