/** Fixed, because a browser keeps a subscription for each origin, and `npm start` has to allow the blog's feed. */
export const PORTS = { blog: 8801, shop: 8802, react: 8803 };

export function originAt(port: number): string {
  return `http://127.0.0.1:${port}`;
}
