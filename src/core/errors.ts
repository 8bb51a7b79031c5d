export type ErrorKind = 'refused' | 'usage';

/** A failure to show to a person. The message names the cause and, where there is one, the next step. */
export class BoughError extends Error {
  readonly kind: ErrorKind;

  constructor(message: string, kind: ErrorKind = 'refused') {
    super(message);
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}
