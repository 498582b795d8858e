import { requireScope } from "../auth/oauth2.js";

/** @type {import("express").RequestHandler} */
export function refund(request, response, next) {
  // DEC-103: verify the access token
  requireScope(request, "payments:refund").then(() => response.json({ refunded: request.body.amount }), next);
}
