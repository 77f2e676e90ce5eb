/*
 * What the Workers use of Node. It stands in for @types/node, which liquidjs asks for, and with which Node's globals
 * would pass the type check.
 */

declare module "node:buffer" {
  export class Buffer extends Uint8Array {
    static alloc(size: number): Buffer;
    static concat(chunks: Uint8Array[]): Buffer;
  }
}
