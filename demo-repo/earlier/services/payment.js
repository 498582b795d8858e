import { TokenAuth } from "../auth/token-auth.js";

/** @type {import("express").RequestHandler} */
export function charge(request, response) {
  // DEC-102: verify the shared secret
  TokenAuth.v1.verify(request);
  response.json({ charged: request.body.amount });
}
