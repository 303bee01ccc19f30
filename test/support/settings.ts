import { Effect, Layer, Schema } from "effect"
import { makeWorkspace } from "../../src/adapters/config/workspace.ts"
import { Workspace } from "../../src/kernel/services/workspace.ts"
import { Settings } from "../../src/kernel/settings/settings.ts"
import { findUnit } from "../../src/kernel/settings/unit.ts"

/** Decoded settings with the adapter `shop` and its unit `items`. */
export const settingsWith = ({ unit = {}, adapter = {}, config = {} } = {}) =>
  Schema.decodeUnknownSync(Settings)({
    adapters: {
      shop: {
        legacy: { url: "http://127.0.0.1:1" },
        candidate: { url: "http://127.0.0.1:2", sources: ["rewrite/**"] },
        units: { items: unit },
        ...adapter,
      },
    },
    ...config,
  })

export const unitOf = (settings = settingsWith()) => Effect.runSync(findUnit(settings, "shop", "items"))

export const workspaceAt = (root: string, settings = settingsWith()) =>
  Layer.effect(Workspace, makeWorkspace(root, settings))
