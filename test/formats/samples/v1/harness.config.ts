export default {
  adapters: {
    shop: {
      legacy: { command: ["node", "service.mjs"] },
      candidate: { command: ["node", "service.mjs", "wrong"], sources: ["service.mjs"] },
      units: { orders: {} },
    },
  },
}
