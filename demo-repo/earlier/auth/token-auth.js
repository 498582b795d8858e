// ADR-001: services prove who they are with one shared secret.
export const TokenAuth = {
  v1: {
    /** @param {import("express").Request} request */
    verify(request) {
      const secret = process.env.SHARED_SECRET;
      if (!secret || request.get("X-Token") !== secret) throw new Error("bad token");
    },
  },
};
