import { useRef } from "react";

interface Request<Body> {
  body: Body;
  headers: { "idempotency-key": string };
}

/** The same body keeps its `Idempotency-Key` until a response has come, so a retry after a lost one does nothing twice. */
export function useIdempotent<Body, Result>(
  post: (request: Request<Body>) => Promise<Result>,
): (body: Body) => Promise<Result> {
  const keys = useRef(new Map<string, string>()).current;
  return async (body) => {
    const json = JSON.stringify(body);
    const key = keys.get(json) ?? crypto.randomUUID();
    keys.set(json, key);
    const result = await post({ body, headers: { "idempotency-key": key } });
    keys.delete(json);
    return result;
  };
}
