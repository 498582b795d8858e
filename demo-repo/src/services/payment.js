import { requireScope } from "../auth/oauth2.js";

/** @type {import("express").RequestHandler} */
export function charge(request, response, next) {
  // DEC-103: verify the access token
  requireScope(request, "payments:charge").then(() => response.json({ charged: request.body.amount }), next);
}
