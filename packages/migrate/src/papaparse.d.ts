// The published types bring Node's globals into the dashboard, so the little that is used is declared here.
declare module "papaparse" {
  interface Result {
    data: string[][];
    errors: { row: number }[];
    meta: { cursor: number };
  }
  const Papa: {
    parse(text: string, options: { delimiter: string }): Result;
    unparse(rows: unknown[][], options: { quotes: boolean; escapeFormulae: RegExp }): string;
    Parser: new (options: {
      delimiter: string;
      newline: string;
    }) => { parse(text: string, offset: number, holdLastRow: boolean): Result };
  };
  export default Papa;
}
